# yaml-language-server: $schema=schema.json
# A term paper's comparison of composite indices with PCA. Its PCA silhouette, 0.384, is a local optimum:
# see country-aid-published.yaml.
title: Which countries need aid?
dataset:
  # Kaggle's "Unsupervised Learning on Country Data", as copied in PyCaret's repository. Offline: --data FILE
  url: https://raw.githubusercontent.com/pycaret/pycaret/14fe5a8e56ab8f217b5a91ef8d5d88f2fd7eafce/datasets/country-data.csv
  sha256: 046ee922073579422b28855a8922e350a960af4b5724ae9b4eb0dae1fe91416e
  id: country
pipelines:
  composite:
    - composite:
        groups:
          health: [child_mort, health, life_expec, total_fer]
          trade: [exports, imports]
          finance: [income, inflation, gdpp]
    - scale: minmax
  pca:
    - scale: {default: minmax, columns: {health: standard}}
    - pca: {variance: 0.95}
cluster: [kmeans]
k: 1..10
choose: {k: 3}
expect:
  - {figure: silhouette, pipeline: composite, k: 3, value: 0.452}
  - {figure: kmo, value: 0.678}
  - {figure: bartlett_chi2, value: 1169.74}
  - {figure: variance_kept, value: 0.958}
  - figure: eigenvalues
    value: [1.01740511, 0.13090418, 0.03450018, 0.02679822, 0.00979752, 0.00803398, 0.00307055, 0.00239976, 0.00179388]
report:
  map: world
  names: {by: child_mort, labels: [No Help Needed, Might Need Help, Help Needed]}
