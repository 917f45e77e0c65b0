"""Test data and reference implementations for KGIN."""

import numpy as np
import torch

from recommender.rankers.kgin.aggregation import add_inverse_edges

# Has a hub, two relations between one pair, a self-loop, and entity 6 without edges.
EDGES = add_inverse_edges(np.array([(0, 0, 4), (1, 0, 4), (2, 0, 4), (0, 1, 4), (0, 1, 5), (3, 1, 5), (3, 0, 3)]))
ENTITY_COUNT, RELATION_COUNT, WIDTH = 7, 4, 5

FAST_OPTIONS = {"width": 16, "learning_rate": 0.03, "epochs": 15, "batch_size": 128}
GENRE_COUNT, BOOKS_PER_GENRE = 6, 10


def get_outgoing_edges(entity):
    """Return the (relation, tail) pairs of `entity` in `EDGES`."""
    return [(relation, tail) for head, relation, tail in EDGES.tolist() if head == entity]


def aggregate_edge_by_edge(entity_embeddings, relation_embeddings):
    """Eq. K7 on `EDGES`, with one product for each edge."""
    means = []
    for head in range(ENTITY_COUNT):
        edges = get_outgoing_edges(head)
        messages = (relation_embeddings[relation] * entity_embeddings[tail] / len(edges) for relation, tail in edges)
        means.append(sum(messages, torch.zeros(WIDTH)))
    return torch.stack(means)


def write_dataset(directory, **contents):
    """Write each keyword argument, text or bytes, to `<name>.txt`, and return `directory`."""
    for name, content in contents.items():
        (directory / f"{name}.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return directory


def write_book_dataset(directory):
    """Each user reads one genre. The test item is that genre's last book, which occurs only in the graph."""
    rng, train, test = np.random.default_rng(0), "", ""
    for user in range(60):
        first_book = user % GENRE_COUNT * BOOKS_PER_GENRE
        train += " ".join(map(str, (user, *first_book + rng.choice(BOOKS_PER_GENRE - 1, 7, replace=False)))) + "\n"
        test += f"{user} {first_book + BOOKS_PER_GENRE - 1}\n"
    triples = "".join(f"{book} 0 {100 + book // BOOKS_PER_GENRE}\n" for book in range(GENRE_COUNT * BOOKS_PER_GENRE))
    return write_dataset(directory, train=train, test=test, kg_final=triples)
