import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from vowelwatch.measures import measure
from vowelwatch.measures.threads import one_blas_thread


def numpy_threads():
    return min(each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas")


def test_the_callers_threads_come_back_when_the_last_analysis_ends():
    with threadpool_limits(2):
        first, second = one_blas_thread(), one_blas_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert numpy_threads() == 1
        assert numpy_threads() == 2
        with pytest.raises(ValueError, match="empty"):
            measure([], 44_100)
        assert numpy_threads() == 2
