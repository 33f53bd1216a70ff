# Makes multivariate.json, the values that the analyses are tested against. Run it from the top of the project:
#   Rscript tests/data/multivariate.R
library(psych)
library(jsonlite)

values <- list()

reliability <- function(items, ...) {
  fit <- suppressWarnings(psych::alpha(items, ..., check.keys = FALSE, warnings = FALSE))
  list(
    alpha = fit$total$raw_alpha,
    standardised = fit$total$std.alpha,
    interval = c(fit$feldt$lower.ci[[1]], fit$feldt$upper.ci[[1]]),
    with_rest = fit$item.stats$r.drop,
    without = fit$alpha.drop$raw_alpha,
    mean = fit$item.stats$mean
  )
}
values$reliability <- reliability(attitude)
values$reliability_reversed <- reliability(attitude[1:4], keys = "complaints")

values$versions <- c(R.version.string, paste("psych", packageVersion("psych")))
write_json(values, "tests/data/multivariate.json", digits = 10, auto_unbox = TRUE)
