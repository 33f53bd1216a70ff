"""Study B as a scikit-learn and seaborn script: its figures but for the map, and no stability or null test."""

import sys
from pathlib import Path

import matplotlib
import matplotlib.pyplot as plt
import pandas as pd
import seaborn as sns
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import minmax_scale, scale

matplotlib.use("Agg")
data, out = pd.read_csv(sys.argv[1], index_col=0), Path(sys.argv[2])


def save(name):
    plt.savefig(out / f"{name}.png")
    plt.close()


def distributions(table, name):
    _, axes = plt.subplots(len(table.columns) // 3, 3, figsize=(12, len(table.columns)))
    for column, axis in zip(table, axes.flat, strict=True):
        sns.histplot(table[column], kde=True, ax=axis)
    save(name)


sns.heatmap(data.corr(), annot=True)
save("correlation")
distributions(data, "columns")
groups = {
    "health": ["child_mort", "health", "life_expec", "total_fer"],
    "trade": ["exports", "imports"],
    "finance": ["income", "inflation", "gdpp"],
}
composite = pd.DataFrame({name: minmax_scale((data / data.mean())[own].sum(axis=1)) for name, own in groups.items()})
distributions(composite, "indices")
sns.barplot(composite.mean())
save("means")
pca = PCA()
components = pca.fit_transform(data.apply(minmax_scale).assign(health=scale(data.health)))[:, :3]
plt.plot(pca.explained_variance_ratio_.cumsum())
save("variance")
for name, points in [("composite", composite.to_numpy()), ("pca", components)]:
    fits = [KMeans(k, n_init=10, random_state=0).fit(points) for k in range(1, 11)]
    _, axes = plt.subplots(1, 2)
    axes[0].plot([fit.inertia_ for fit in fits])
    axes[1].plot([silhouette_score(points, fit.labels_) for fit in fits[1:]])
    save(f"{name}-curves")
    axis = plt.figure().add_subplot(projection="3d")
    axis.scatter(*points.T, c=fits[2].labels_)
    axis.scatter(*fits[2].cluster_centers_.T, marker="x")
    save(f"{name}-scatter")
    for column, axis in zip(["child_mort", "income"], plt.subplots(1, 2)[1], strict=True):
        sns.boxplot(x=fits[2].labels_, y=data[column].to_numpy(), ax=axis)
    save(f"{name}-boxes")
