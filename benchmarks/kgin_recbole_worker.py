"""Trains one RecBole model. `kgin_recbole` runs this script in an environment that has RecBole.

    python kgin_recbole_worker.py DIRECTORY MODEL OPTIONS_AS_JSON

DIRECTORY contains dataset.npz. Each line on standard input requests one more epoch. The response is a line of JSON,
with the cumulative CPU seconds of training and the scores of the test rows.
"""

import json
import os
import sys
import time
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch
from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.data.interaction import Interaction
from recbole.utils import get_model, get_trainer, init_seed

DATASET_NAME = "benchmark"
BASE_OPTIONS = {
    "data_path": ".",
    "benchmark_filename": ["train", "valid", "test"],
    "load_col": {
        "inter": ["user_id", "item_id"],
        "kg": ["head_id", "relation_id", "tail_id"],
        "link": ["item_id", "entity_id"],
    },
    "use_gpu": False,
}


def scatter_mean(src: torch.Tensor, index: torch.Tensor, dim_size: int, dim: int) -> torch.Tensor:
    """Replaces the function of torch_scatter, which has no wheel for this torch. Both use `scatter_add_`."""
    sums = src.new_zeros(dim_size, src.shape[1]).scatter_add_(dim, index[:, None].expand_as(src), src)
    return sums / index.bincount(minlength=dim_size).clamp(min=1)[:, None]


def patch_dependencies(model_name: str) -> None:
    """RecBole 1.2.1 imports torch_scatter, and its KGAT uses two names that DGL has since removed."""
    sys.modules["torch_scatter"] = SimpleNamespace(scatter_mean=scatter_mean)
    if model_name == "KGAT":
        import dgl

        edge_subgraph = dgl.edge_subgraph
        dgl.edge_subgraph = lambda graph, edges, preserve_nodes: edge_subgraph(
            graph, edges, relabel_nodes=not preserve_nodes
        )
        dgl.DGLGraph.adjacency_matrix = dgl.DGLGraph.adj_external


def write_atomic_files(arrays: Any) -> None:
    """Write the data set in RecBole's input format, which it calls atomic files."""

    def write_table(suffix: str, column_names: str, table: np.ndarray) -> None:
        header = "\t".join(f"{name}_id:token" for name in column_names.split())
        np.savetxt(f"{DATASET_NAME}/{DATASET_NAME}.{suffix}", table, "%d", "\t", header=header, comments="")

    items = np.arange(arrays["item_count"])
    Path(DATASET_NAME).mkdir(exist_ok=True)
    write_table("train.inter", "user item", arrays["train_rows"][:, :2])
    # These two files only make RecBole index every user and item. Its own evaluation is not run.
    write_table("valid.inter", "user item", np.column_stack((items % arrays["user_count"], items)))
    write_table("test.inter", "user item", arrays["test_rows"][:, :2])
    write_table("kg", "head relation tail", arrays["triples"])
    write_table("link", "item entity", np.column_stack((items, items)))


def main() -> None:
    directory, model_name, options_json = sys.argv[1:]
    del sys.argv[1:]  # RecBole would parse them as options
    os.chdir(directory)
    response_stream, sys.stdout = sys.stdout, sys.stderr
    patch_dependencies(model_name)
    arrays = np.load("dataset.npz")
    write_atomic_files(arrays)
    config = Config(model_name, DATASET_NAME, config_dict=BASE_OPTIONS | json.loads(options_json))
    init_seed(config["seed"], reproducibility=True)
    dataset = create_dataset(config)
    train_loader, _, _ = data_preparation(config, dataset)
    model = get_model(model_name)(config, train_loader._dataset)
    trainer = get_trainer(config["MODEL_TYPE"], model_name)(config, model)
    columns = zip(("user_id", "item_id"), arrays["test_rows"].T.astype(str).tolist(), strict=False)
    test_pairs = Interaction({field: torch.tensor(dataset.token2id(field, tokens)) for field, tokens in columns})
    cpu_seconds = 0.0
    for epoch, _ in enumerate(sys.stdin):
        start_time = time.process_time()
        trainer._train_epoch(train_loader, epoch)
        cpu_seconds += time.process_time() - start_time
        with torch.no_grad():
            scores = model.eval().predict(test_pairs).tolist()
        print(json.dumps([cpu_seconds, scores]), file=response_stream, flush=True)


if __name__ == "__main__":
    main()
