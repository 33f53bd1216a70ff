# Makes multivariate.json, the values that the analyses are tested against. Run it from the top of the project:
#   Rscript tests/data/multivariate.R
library(FactoMineR)
library(MASS)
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

# Three classes of unequal size: the states by their share of people in towns.
states <- USArrests[c("Murder", "Assault", "Rape")]
kind <- cut(USArrests$UrbanPop, c(0, 58, 76, 100))
rule <- function(fit, ...) {
  list(posterior = predict(fit(states, kind, ...))$posterior, left_out = fit(states, kind, ..., CV = TRUE)$posterior)
}
linear <- lda(states, kind)
tests <- c("Wilks", "Pillai", "Hotelling-Lawley", "Roy")
two <- kind != levels(kind)[2]
values$discriminant <- list(
  linear = rule(lda),
  distance = rule(lda, prior = rep(1 / 3, 3)),
  quadratic = rule(qda),
  scaling = linear$scaling,
  scores = predict(linear)$x,
  manova = t(sapply(tests, \(test) summary(manova(as.matrix(states) ~ kind), test = test)$stats[1, -1])),
  of_two = summary(manova(as.matrix(states[two, ]) ~ droplevels(kind[two])), test = "Hotelling-Lawley")$stats[1, -1]
)

fit <- cancor(attitude[1:3], attitude[4:7])
first <- scale(attitude[1:3], scale = FALSE) %*% fit$xcoef
values$canonical <- list(
  correlations = fit$cor,
  coefficients = fit$xcoef * sqrt(nrow(attitude) - 1),
  loadings = cor(attitude[1:3], first),
  cross_loadings = cor(attitude[4:7], first)
)

fit <- CA(caith, graph = FALSE)
values$correspondence <- list(
  counts = as.matrix(caith),
  inertias = fit$eig[, 1],
  chi2 = unname(chisq.test(caith)$statistic),
  rows = fit$row$coord,
  columns = fit$col$coord,
  contributions = fit$col$contrib / 100,
  quality = rowSums(fit$row$cos2[, 1:2])
)

fit <- isoMDS(dist(scale(USArrests)), trace = FALSE, maxit = 500, tol = 1e-8)
values$nmds <- list(stress = fit$stress / 100)

ratings <- as.data.frame(lapply(attitude, \(column) findInterval(column, c(45, 60, 72))))
rho <- suppressWarnings(polychoric(ratings, correct = 0, progress = FALSE))$rho
values$polychoric <- list(rho = rho, eigenvalues = eigen(rho)$values)

fit <- mardia(USArrests, plot = FALSE)
values$normality <- list(
  shapiro = t(sapply(USArrests, \(column) unlist(shapiro.test(column)[1:2]))),
  mardia = c(fit$b1p, fit$p.skew, fit$b2p, fit$p.kurt)
)
values$correlations <- lapply(c(pearson = "pearson", spearman = "spearman"), \(method) {
  test <- cor.test(USArrests$Murder, USArrests$UrbanPop, method = method, exact = FALSE)
  unname(c(test$estimate, test$p.value))
})

packages <- c("FactoMineR", "MASS", "psych")
values$versions <- c(R.version.string, paste(packages, sapply(packages, \(name) format(packageVersion(name)))))
write_json(values, "tests/data/multivariate.json", digits = 10, auto_unbox = TRUE)
