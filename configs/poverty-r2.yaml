# yaml-language-server: $schema=schema.json
# An R course note: hclust(dist(x), "ward.D") on the unscaled rates, and R² for each cut.
title: R² by number of clusters
dataset:
  path: data/poverty.csv
  id: Country
pipelines:
  raw: []
cluster:
  - hierarchical: {linkage: ward.D}
k: 2..15
choose: {k: 3}
expect:
  - figure: r2
    k: 2..15
    value: [0.7421, 0.8832, 0.9200, 0.9429, 0.9568, 0.9634, 0.9730, 0.9761, 0.9794, 0.9815, 0.9833, 0.9852, 0.9861, 0.9869]
  - {figure: sizes, k: 3, value: [53, 22, 22]}
report:
  map: world
  aliases: {Columbia: Colombia}
