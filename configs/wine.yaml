# yaml-language-server: $schema=schema.json
# Chemical analyses of 178 wines from three cultivars (Forina et al., UCI), as shipped with scikit-learn.
title: Three wine cultivars
dataset:
  builtin: wine
  truth: cultivar
pipelines:
  standardised:
    - scale: standard
  pca:
    - scale: standard
    - pca: {components: kaiser}
cluster:
  - kmeans
  - gmm
  - hierarchical: {linkage: ward.D2}
k: 2..8
