# yaml-language-server: $schema=schema.json
# Birth, death and infant death rates of 97 countries (Rouncefield 1995).
title: Poverty in 97 countries, four ways
dataset:
  path: data/poverty.csv
  id: Country
pipelines:
  raw: []
  standardised:
    - scale: standard
  composite:
    - composite:
        groups:
          fertility: [Birth]
          mortality: [Death, InfantDeath]
    - scale: minmax
  pca:
    - scale: standard
    - pca: {components: 2}
cluster:
  - kmeans
  - hierarchical: {linkage: ward.D2}
k: 1..8
report:
  map: world
  aliases: {Columbia: Colombia}
