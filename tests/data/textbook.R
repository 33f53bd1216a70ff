# Writes textbook.json. Run it in this folder, with the packages cluster and jsonlite.
library(cluster)
x <- scale(USArrests)
present <- (x > 0) * 1
distances <- list(
  sqeuclidean = dist(x)^2,
  chebyshev = dist(USArrests, "maximum"),
  mahalanobis = as.dist(sqrt(apply(x, 1, function(row) mahalanobis(x, row, cov(x))))),
  abs_correlation = as.dist(1 - abs(cor(t(x)))),
  jaccard = dist(present, "binary")
)
tree <- function(d, linkage) {
  grown <- hclust(d, linkage)
  list(heights = tail(grown$height, 8), labels = unname(cutree(grown, 4)), cophenetic = cor(d, cophenetic(grown)))
}
under <- function(d) {
  labels <- cutree(hclust(d, "complete"), 4)
  apart <- as.dist(outer(labels, labels, "!=")) == 1
  list(
    tree = tree(d, "complete"),
    silhouette = mean(silhouette(labels, d)[, 3]),
    dunn = min(d[apart]) / max(d[!apart]),
    pam = unname(pam(d, 3)$objective["swap"]),
    mds = unname(abs(cmdscale(d, 2)[1:3, ]))
  )
}
from_tree <- function(linkage, k) {
  centres <- apply(x, 2, tapply, cutree(hclust(dist(x), linkage), k), mean)
  unname(kmeans(x, centres, iter.max = 100, algorithm = "Lloyd")$cluster)
}
jsonlite::write_json(list(
  distances = lapply(distances, under),
  tied = sapply(
    c("ward.D", "ward.D2", "single", "complete", "average", "mcquitty", "centroid", "median"),
    function(linkage) tree(dist(round(x), "maximum"), linkage),
    simplify = FALSE
  ),
  unsquared = list(centroid = tree(dist(x), "centroid"), median = tree(dist(x), "median")),
  centroid_of_squares = tree(dist(x)^2, "centroid"),
  kmeans = list(ward.D2 = lapply(2:6, from_tree, linkage = "ward.D2"), average = lapply(2:6, from_tree, linkage = "average"))
), "textbook.json", auto_unbox = TRUE, digits = 12)
