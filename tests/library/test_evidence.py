import numpy as np
import pytest
import safetensors.numpy

from organizer.engine.evidence import Evidence
from organizer.library.results import evidence

TYPES = (np.int8, np.uint8, np.int16, np.uint16, np.int32, np.int64, np.float16, np.float32, np.float64, bool)


@pytest.mark.parametrize("seed", range(10))
def test_safetensors_reads_arrays_of_any_type_shape_and_order_as_they_were_packed(seed):
    rng, arrays = np.random.default_rng(seed), {}
    for number in rng.permutation(len(TYPES)):
        shape = rng.integers(0, 3, rng.integers(1, 4))  # too few values to be worth compressing
        arrays[f"tablé {number}"] = rng.integers(0, 100, shape).astype(TYPES[number]).T
    read = safetensors.numpy.load(b"".join(evidence.packed(Evidence(1.0, arrays))))
    assert read.keys() == arrays.keys()
    for name, array in arrays.items():
        np.testing.assert_array_equal(read[name], array, strict=True)
