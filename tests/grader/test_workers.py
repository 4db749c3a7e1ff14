"""How work is cut into batches."""

import pytest

from grader.workers import streamed_in_batches


@pytest.mark.parametrize(("items", "count"), [(0, 0), (1, 1), (130, 130), (130, 7), (7, 130)])
def test_each_item_has_its_result_in_order_even_if_the_count_is_wrong(monkeypatch, items, count):
    monkeypatch.setenv("KMQUIZ_WORKERS", "1")
    results = streamed_in_batches(lambda batch: [-item for item in batch], range(items), count, 0.001, "Negating")
    assert list(results) == [-item for item in range(items)]
