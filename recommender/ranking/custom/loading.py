"""Import the code that a reference such as `path/to/file.py:score` or `module:name` names.

This executes code, so a reference must come from the operator: a command line, a study file or an entry point.
"""

import ast
import sys
from functools import reduce
from hashlib import sha256
from importlib import import_module
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

from recommender.ranking.custom.guard import RankerError, report_exceptions
from recommender.ranking.custom.ranker import CustomRankerFactory


def is_code_reference(name: str) -> bool:
    location, _, attribute = name.rpartition(":")
    return bool(location) and all(map(str.isidentifier, attribute.split(".")))


def import_custom_ranker(reference: str, base_directory: Path, name: str = "") -> CustomRankerFactory:
    """Import a ranker. A relative path, and a module that is not installed, are looked up in `base_directory`.

    Args:
        name: The ranker's name in results and on the page. The default has no directory, as in `file:score`.

    Raises:
        RankerError: If the code is missing, or raises on import.
    """
    location, _, attribute = reference.rpartition(":")
    is_file = location.lower().endswith(".py")
    path = (base_directory / Path(location).expanduser()).resolve()
    name = name or f"{path.stem if is_file else location}:{attribute}"
    if is_file and not path.is_file():
        raise RankerError(name, f"cannot be loaded: there is no file {base_directory / location}")
    # Appended, so that a neighbouring file can be imported but cannot replace an installed module.
    if (directory := str(path.parent if is_file else base_directory.resolve())) not in sys.path:
        sys.path.append(directory)
    with report_exceptions(name, f"the import of {Path(location).name}"):
        module = _import_file(path) if is_file else import_module(location)
    try:
        code = reduce(getattr, attribute.split("."), module)
    except AttributeError as error:
        raise RankerError(name, f"cannot be loaded: {location} defines no {attribute!r}") from error
    return CustomRankerFactory(name, code, _compute_source_digest(module))


def _import_file(path: Path) -> ModuleType:
    """Execute the file under a name of its own, since two directories may each have a `ranker.py`."""
    spec = spec_from_file_location(f"custom_ranker_{sha256(bytes(path)).hexdigest()[:12]}", path)
    assert spec is not None
    module = sys.modules[spec.name] = module_from_spec(spec)
    # Not `exec_module`, whose bytecode cache misses an edit of equal length within one second.
    exec(compile(path.read_bytes(), path, "exec"), vars(module))
    return module


def _compute_source_digest(module: ModuleType) -> str:
    """Hash the module's whole package, or else its file and the neighbouring files that it imports."""
    top_module = sys.modules[module.__name__.partition(".")[0]]
    if hasattr(top_module, "__path__"):
        paths = [path for directory in top_module.__path__ for path in sorted(Path(directory).rglob("*.py"))]
    else:
        paths = [Path(module.__file__)] if module.__file__ else []
        for path in paths:  # grows as imports are discovered
            paths += [other for other in _list_neighbouring_imports(path) if other not in paths]
    return sha256(b"\0".join(path.read_bytes().replace(b"\r\n", b"\n") for path in paths)).hexdigest()[:16]


def _list_neighbouring_imports(path: Path) -> list[Path]:
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    names = {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    names |= {node.module for node in nodes if isinstance(node, ast.ImportFrom) and node.module}
    paths = (path.parent / f"{name.replace('.', '/')}.py" for name in sorted(names))
    return [other for other in paths if other.is_file()]
