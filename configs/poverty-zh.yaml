# yaml-language-server: $schema=schema.json
# 97 个国家和地区的出生率、死亡率和婴儿死亡率（Rouncefield 1995）。数值与 data/poverty.csv 相同，中文名称由模型翻译。
title: 97 个国家和地区的人口指标聚类分析
dataset:
  path: data/poverty-zh.csv
  id: 国家或地区
pipelines:
  标准化:
    - scale: standard
  主成分:
    - scale: standard
    - pca: {components: 2}
cluster:
  - kmeans
  - hierarchical: {linkage: ward.D2}
k: 1..8
choose: {k: 3, algorithm: hierarchical}
report:
  language: zh
  map: world
  aliases: {刚果: 刚果共和国}   # 表中另有扎伊尔，故此处指刚果（布）
  names: {by: 婴儿死亡率, labels: [低死亡率, 中等死亡率, 高死亡率]}
