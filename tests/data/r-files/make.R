# Writes the files beside it. Run it from this folder.
people <- data.frame(
  town = c("Łódź", "北京", NA, "Ely"),
  zone = factor(c(10, 20, 10, NA)),
  visits = c(3L, NA, 7L, 1L),
  joined = as.Date(c("2024-01-31", NA, "1969-12-31", "2000-02-29")),
  seen = as.POSIXct("2024-06-01 00:30:00", tz = "Asia/Shanghai") + 0:3,
  stay = as.difftime(c(1.5, 26, NA, 0), units = "hours")
)
class(people) <- c("tbl_df", "tbl", "data.frame")
saveRDS(people, "people.rds", compress = "xz")
arrests <- as.matrix(USArrests[1:3, ])
cars <- mtcars[1:4, 1:2]
note <- "not a table"
save(arrests, cars, note, file = "two.RData", compress = "bzip2")
saveRDS(list(1, "a"), "list.rds")
