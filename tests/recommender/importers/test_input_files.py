import shutil

import pytest

from recommender.importers.input_files import ImportFileError, InputFile, read_input_files


@pytest.mark.parametrize("as_zip", [False, True], ids=["directory", "zip"])
def test_search_skips_hidden_entries_and_other_suffixes(tmp_path, as_zip):
    root = tmp_path / "input"
    for name in ("b.JSON", "a/c.json", "a/._c.json", ".ipynb_checkpoints/b-checkpoint.json", "LICENSE"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(b"\xef\xbb\xbf[]\r\n")
    if as_zip:
        shutil.make_archive(root, "zip", root)
    files = read_input_files([root.with_suffix(".zip") if as_zip else root], (".json",))
    assert list(files) == [InputFile("a/c.json", "[]\n"), InputFile("b.JSON", "[]\n")]


def test_encoding_error_names_the_file_within_the_directory(tmp_path):
    (tmp_path / "list.txt").write_text("oscars", encoding="utf-16")
    with pytest.raises(ImportFileError, match=r"list\.txt is not UTF-8"):
        list(read_input_files([tmp_path], (".txt",)))


def test_invalid_archive_is_rejected(tmp_path):
    (tmp_path / "input.zip").write_text("not an archive")
    with pytest.raises(ImportFileError, match=r"input\.zip cannot be read"):
        list(read_input_files([tmp_path / "input.zip"], (".json",)))
