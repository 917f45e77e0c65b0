"""The user–item methods by name. This module does not import torch."""

from enum import StrEnum


class UserItemMethod(StrEnum):
    POPULARITY = "popularity"
    MATRIX_FACTORISATION = "mf"
    CKE = "cke"
    KGAT = "kgat"
    KGNN_LS = "kgnn-ls"
    CKAN = "ckan"
    RGCN = "r-gcn"
    KGIN = "kgin"


# Relative to this package.
MODEL_PATHS = {
    UserItemMethod.MATRIX_FACTORISATION: "models:MatrixFactorisation",
    UserItemMethod.CKE: "baselines.cke:Cke",
    UserItemMethod.KGAT: "baselines.kgat:Kgat",
    UserItemMethod.KGNN_LS: "baselines.kgnn_ls:KgnnLs",
    UserItemMethod.CKAN: "baselines.ckan:Ckan",
    UserItemMethod.RGCN: "baselines.rgcn:Rgcn",
    UserItemMethod.KGIN: "models:UserKgin",
}
# These methods default to fewer layers than KGIN.
DEFAULT_OPTIONS = {
    UserItemMethod.KGAT: {"depth": 1},
    UserItemMethod.KGNN_LS: {"depth": 1},
    UserItemMethod.CKAN: {"depth": 2},
    UserItemMethod.RGCN: {"depth": 1},
}
