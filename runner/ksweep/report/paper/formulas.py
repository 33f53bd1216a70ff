"""The formulas of the methods, in the notation of `render/word/formula.py`."""

_Z_SCORE = r"z_ij = \frac{x_ij − \bar{x}_j}{s_j}"
SCALERS = {
    "standard": _Z_SCORE,
    "standard_sample": _Z_SCORE,
    "minmax": r"z_ij = \frac{x_ij − \min{i} x_ij}{\max{i} x_ij − \min{i} x_ij}",
    "mean": r"z_ij = \frac{x_ij}{\bar{x}_j}",
    "robust": r"z_ij = \frac{x_ij − \text{Me}_j}{\text{IQR}_j}",
    "vector": r"z_ij = \frac{x_ij}{\sqrt{\sum{i = 1}{n}{x_ij^2}}}",
    "maxabs": r"z_ij = \frac{x_ij}{\max{i} \abs{x_ij}}",
}
INDEX = r"I_ig = \sum{j ∈ g}{}{w_j z_ij}"
_ENTROPY = r"e_j = −\frac{1}{\text{ln} n} \sum{i = 1}{n}{p_ij \text{ln} p_ij}"
WEIGHTS = {
    "entropy": _ENTROPY,
    "raw_entropy": _ENTROPY,
    "critic": r"c_j = s_j \sum{k = 1}{p}{(1 − r_jk)}",
}
TOPSIS = r"C_i = \frac{D_i^{\text{−}}}{D_i^{\text{+}} + D_i^{\text{−}}}"
COMPONENT = r"\text{PC}_m = a_1m z_1 + a_2m z_2 + ⋯ + a_pm z_p"
CONTRIBUTION = r"c_m = \frac{λ_m}{\sum{j = 1}{p}{λ_j}}"
FACTOR_MODEL = r"z_j = a_j1 F_1 + a_j2 F_2 + ⋯ + a_jm F_m + ε_j"

_SQUARES = r"\sum{j = 1}{p}{(z_uj − z_vj)^2}"
DISTANCES = {
    "euclidean": rf"d_uv = \sqrt{{{_SQUARES}}}",
    "sqeuclidean": f"d_uv = {_SQUARES}",
    "manhattan": r"d_uv = \sum{j = 1}{p}{\abs{z_uj − z_vj}}",
    "chebyshev": r"d_uv = \max{j} \abs{z_uj − z_vj}",
    "mahalanobis": r"d_uv = \sqrt{(z_u − z_v)^T S^{−1} (z_u − z_v)}",
    "cosine": r"d_uv = 1 − \frac{z_u^T z_v}{\norm{z_u} \norm{z_v}}",
    "correlation": "d_uv = 1 − r_uv",
    "abs_correlation": r"d_uv = 1 − \abs{r_uv}",
}

_WARD = r"D_KM = \frac{(n_K + n_P) D_KP + (n_K + n_Q) D_KQ − n_K D_PQ}{n_K + n_M}"
LINKAGES = {
    "single": r"D_PQ = \min{u ∈ P, v ∈ Q} d_uv",
    "complete": r"D_PQ = \max{u ∈ P, v ∈ Q} d_uv",
    "average": r"D_PQ = \frac{1}{n_P n_Q} \sum{u ∈ P}{}{\sum{v ∈ Q}{}{d_uv}}",
    "mcquitty": r"D_KM = \frac{D_KP + D_KQ}{2}",
    "centroid": r"D_KM = \frac{n_P}{n_M} D_KP + \frac{n_Q}{n_M} D_KQ − \frac{n_P n_Q}{n_M^2} D_PQ",
    "median": r"D_KM = \frac{1}{2} D_KP + \frac{1}{2} D_KQ − \frac{1}{4} D_PQ",
    "ward.D": _WARD,
    "ward.D2": _WARD,
}
WITHIN = r"W = \sum{g = 1}{k}{\sum{i ∈ C_g}{}{\norm{z_i − \bar{z}_g}^2}}"
R2 = r"R^2 = 1 − \frac{W}{T}"
SILHOUETTE = r"s_i = \frac{b_i − a_i}{\text{max}(a_i, b_i)}"
