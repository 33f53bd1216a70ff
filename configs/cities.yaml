# yaml-language-server: $schema=schema.json
# Road distances between 21 European cities, as the lower triangle of a matrix.
title: European cities by road
dataset:
  path: data/eurodist.csv
  matrix: distances
pipelines:
  roads: []
  map:
    - mds: 2  # coordinates, which k-means needs
cluster:
  - hierarchical: [average, complete]
  - kmedoids
  - kmeans
k: 2..6
