"""The works that the paper may cite."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Article:
    authors: str
    year: int
    title: str
    journal: str
    volume: int
    pages: str


@dataclass(frozen=True, kw_only=True)
class Book:
    authors: str
    year: int
    title: str
    publisher: str


WORKS: dict[str, Article | Book] = {
    "ward": Article(
        authors="Ward J H",
        year=1963,
        title="Hierarchical grouping to optimize an objective function",
        journal="Journal of the American Statistical Association",
        volume=58,
        pages="236–244",
    ),
    "ward_variants": Article(
        authors="Murtagh F, Legendre P",
        year=2014,
        title="Ward's hierarchical agglomerative clustering method: which algorithms implement Ward's criterion?",
        journal="Journal of Classification",
        volume=31,
        pages="274–295",
    ),
    "kmeans": Article(
        authors="Lloyd S P",
        year=1982,
        title="Least squares quantization in PCM",
        journal="IEEE Transactions on Information Theory",
        volume=28,
        pages="129–137",
    ),
    "hartigan": Article(
        authors="Hartigan J A, Wong M A",
        year=1979,
        title="Algorithm AS 136: a k-means clustering algorithm",
        journal="Applied Statistics",
        volume=28,
        pages="100–108",
    ),
    "varimax": Article(
        authors="Kaiser H F",
        year=1958,
        title="The varimax criterion for analytic rotation in factor analysis",
        journal="Psychometrika",
        volume=23,
        pages="187–200",
    ),
    "promax": Article(
        authors="Hendrickson A E, White P O",
        year=1964,
        title="Promax: a quick method for rotation to oblique simple structure",
        journal="British Journal of Statistical Psychology",
        volume=17,
        pages="65–70",
    ),
    "oblimin": Article(
        authors="Jennrich R I, Sampson P F",
        year=1966,
        title="Rotation for simple loadings",
        journal="Psychometrika",
        volume=31,
        pages="313–323",
    ),
    "kmo": Article(
        authors="Kaiser H F",
        year=1970,
        title="A second generation little jiffy",
        journal="Psychometrika",
        volume=35,
        pages="401–415",
    ),
    "bartlett": Article(
        authors="Bartlett M S",
        year=1951,
        title="The effect of standardization on a χ² approximation in factor analysis",
        journal="Biometrika",
        volume=38,
        pages="337–344",
    ),
    "silhouette": Article(
        authors="Rousseeuw P J",
        year=1987,
        title="Silhouettes: a graphical aid to the interpretation and validation of cluster analysis",
        journal="Journal of Computational and Applied Mathematics",
        volume=20,
        pages="53–65",
    ),
    "stability": Article(
        authors="Hennig C",
        year=2007,
        title="Cluster-wise assessment of cluster stability",
        journal="Computational Statistics & Data Analysis",
        volume=52,
        pages="258–271",
    ),
    "adjusted_rand": Article(
        authors="Hubert L, Arabie P",
        year=1985,
        title="Comparing partitions",
        journal="Journal of Classification",
        volume=2,
        pages="193–218",
    ),
    "kruskal_wallis": Article(
        authors="Kruskal W H, Wallis W A",
        year=1952,
        title="Use of ranks in one-criterion variance analysis",
        journal="Journal of the American Statistical Association",
        volume=47,
        pages="583–621",
    ),
    "alpha": Article(
        authors="Cronbach L J",
        year=1951,
        title="Coefficient alpha and the internal structure of tests",
        journal="Psychometrika",
        volume=16,
        pages="297–334",
    ),
    "discriminant": Article(
        authors="Fisher R A",
        year=1936,
        title="The use of multiple measurements in taxonomic problems",
        journal="Annals of Eugenics",
        volume=7,
        pages="179–188",
    ),
    "canonical": Article(
        authors="Hotelling H",
        year=1936,
        title="Relations between two sets of variates",
        journal="Biometrika",
        volume=28,
        pages="321–377",
    ),
    "nmds": Article(
        authors="Kruskal J B",
        year=1964,
        title="Multidimensional scaling by optimizing goodness of fit to a nonmetric hypothesis",
        journal="Psychometrika",
        volume=29,
        pages="1–27",
    ),
    "entropy": Article(
        authors="Shannon C E",
        year=1948,
        title="A mathematical theory of communication",
        journal="Bell System Technical Journal",
        volume=27,
        pages="379–423",
    ),
    "critic": Article(
        authors="Diakoulaki D, Mavrotas G, Papayannakis L",
        year=1995,
        title="Determining objective weights in multiple criteria problems: the CRITIC method",
        journal="Computers & Operations Research",
        volume=22,
        pages="763–770",
    ),
    "topsis": Book(
        authors="Hwang C L, Yoon K",
        year=1981,
        title="Multiple Attribute Decision Making: Methods and Applications",
        publisher="Berlin: Springer",
    ),
    "correspondence": Book(
        authors="Greenacre M",
        year=2017,
        title="Correspondence Analysis in Practice, 3rd ed",
        publisher="Boca Raton: CRC Press",
    ),
    "hierarchical": Book(
        authors="Sneath P H A, Sokal R R", year=1973, title="Numerical Taxonomy", publisher="San Francisco: Freeman"
    ),
    "pca": Book(
        authors="Mardia K V, Kent J T, Bibby J M",
        year=1979,
        title="Multivariate Analysis",
        publisher="London: Academic Press",
    ),
    "factor": Book(
        authors="Lawley D N, Maxwell A E",
        year=1971,
        title="Factor Analysis as a Statistical Method, 2nd ed",
        publisher="Butterworths",
    ),
}
