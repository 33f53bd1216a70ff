# Writes matrices.json. Run it in this folder, with the packages cluster and jsonlite.
library(cluster)
tree <- function(d, linkage) {
  grown <- hclust(d, linkage)
  list(heights = grown$height, labels = unname(cutree(grown, 3)))
}
linkages <- c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "centroid", "median")
r <- cor(mtcars)
ml <- factanal(covmat = ability.cov, factors = 2)
inverse <- solve(cov2cor(ability.cov$cov))
off <- upper.tri(inverse)
plain <- sum(cov2cor(ability.cov$cov)[off]^2)
jsonlite::write_json(list(
  eurodist = list(
    trees = sapply(linkages, tree, d = eurodist, simplify = FALSE),
    silhouette = mean(silhouette(cutree(hclust(eurodist, "average"), 3), eurodist)[, 3]),
    pam = unname(pam(eurodist, 3)$objective["swap"]),
    mds = unname(abs(cmdscale(eurodist, 2)))
  ),
  mtcars = list(
    names = colnames(r),
    correlations = unname(r),
    correlation = tree(as.dist(1 - r), "average"),
    abs_correlation = tree(as.dist(1 - abs(r)), "average")
  ),
  ability = list(
    names = colnames(ability.cov$cov),
    covariances = unname(ability.cov$cov),
    eigenvalues = eigen(ability.cov$cov)$values,
    of_correlations = eigen(cov2cor(ability.cov$cov))$values,
    uniquenesses = unname(ml$uniquenesses),
    chi2 = unname(ml$STATISTIC),
    bartlett = -(112 - 1 - (2 * 6 + 5) / 6) * log(det(cov2cor(ability.cov$cov))),
    kmo = plain / (plain + sum(cov2cor(inverse)[off]^2))
  )
), "matrices.json", auto_unbox = TRUE, digits = 12)
