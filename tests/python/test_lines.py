"""heptad.solve_tridiagonal, against LAPACK and against the residual."""

import numpy as np
import pytest
import scipy.linalg

import heptad


def random_lines(shape, seed=0, dominance=2.0):
    lower, diagonal, upper, rhs = np.random.default_rng(seed).uniform(-1, 1, (4, *shape))
    return lower, diagonal + dominance * 1.5 * np.sign(diagonal), upper, rhs


def by_lapack(lower, diagonal, upper, rhs, axis=-1):
    a, b, c, d = (np.moveaxis(np.asarray(array, float), axis, -1) for array in (lower, diagonal, upper, rhs))
    x = np.empty(d.shape)
    for line in np.ndindex(d.shape[:-1]):
        x[line] = scipy.linalg.solve_banded(
            (1, 1), [np.roll(c[line], 1), b[line], np.roll(a[line], -1)], d[line]
        )
    return np.moveaxis(x, -1, axis)


def solve(library, *arrays, **options):
    return library.host(heptad.solve_tridiagonal(*map(library.array, arrays), **options))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_any_shape_and_axis_agrees_with_lapack(library, dtype):
    random = np.random.default_rng(27)
    shapes = [
        (1,),
        (2,),
        (5, 1),
        (70001,),
        (5000, 3),
        (2, 1100, 9),
        *(tuple(random.integers(1, 40, n % 3 + 1)) for n in range(12)),
        (2, 3, 9, 4),
    ]
    for shape in shapes:
        for axis in range(-len(shape), 0):
            arrays = [array.astype(dtype) for array in random_lines(shape)]
            x = solve(library, *arrays, axis=axis)
            assert x.dtype == dtype
            np.testing.assert_allclose(x, by_lapack(*arrays, axis), rtol=0, atol=20 * np.finfo(dtype).eps)


@pytest.mark.parametrize("axis", [0, 1])
def test_lines_that_need_pivoting_are_right(library, axis):
    lower, diagonal, upper, rhs = random_lines((30, 40), dominance=0)
    diagonal[::3, ::2] = 1e-12
    diagonal[0, 0] = 0
    expected = by_lapack(lower, diagonal, upper, rhs, axis)
    error = solve(library, lower, diagonal, upper, rhs, axis=axis) - expected
    assert np.all(np.abs(error).max(axis) <= 1e-9 * np.abs(expected).max(axis))


def test_the_result_is_of_the_callers_library_and_the_inputs_stay(library):
    given = random_lines((6, 9))
    arrays = [library.array(array.copy()) for array in given]
    assert type(heptad.solve_tridiagonal(*arrays)) is type(arrays[0])
    np.testing.assert_array_equal([library.host(array) for array in arrays], given)


def test_strides_do_not_matter(library):
    given = random_lines((12, 20))
    x = heptad.solve_tridiagonal(*(library.array(array).T[::2] for array in given))
    np.testing.assert_allclose(library.host(x), by_lapack(*(array.T[::2] for array in given)), atol=1e-14)


def test_reversed_unaligned_and_swapped_bytes_do_not_matter():
    lower, diagonal, upper, rhs = random_lines((9,))
    unaligned = np.frombuffer(b"." + upper.tobytes(), offset=1)
    x = heptad.solve_tridiagonal(lower[::-1].copy()[::-1], diagonal.astype(">f8"), unaligned, rhs)
    np.testing.assert_allclose(x, by_lapack(lower, diagonal, upper, rhs), atol=1e-14)


@pytest.mark.parametrize("axis", [0, 1])
def test_a_band_may_be_a_number_a_line_or_one_short(library, axis):
    lower, diagonal, _, rhs = random_lines((7, 7))
    shared = np.broadcast_to(np.expand_dims(diagonal[0], 1 - axis), rhs.shape)
    expected = by_lapack(lower, shared, np.full_like(rhs, -1), rhs, axis)
    short = library.array(np.delete(lower, 0, axis))
    x = heptad.solve_tridiagonal(short, library.array(diagonal[0]), -1, library.array(rhs), axis)
    np.testing.assert_allclose(library.host(x), expected, atol=1e-14)


def test_whole_numbers_lists_and_empty_batches_are_accepted():
    np.testing.assert_allclose(heptad.solve_tridiagonal([-1, -1], [2, 2, 2], [-1, -1], [1, 0, 1]), 1)
    assert heptad.solve_tridiagonal(1, 4, 1, np.empty((0, 5))).shape == (0, 5)
    assert heptad.solve_tridiagonal(1, 4, 1, np.ones(5, np.float32)).dtype == np.float32


def test_the_entries_beyond_the_ends_are_never_used(library):
    lower, diagonal, upper, rhs = random_lines((3, 50))
    expected = by_lapack(lower, diagonal, upper, rhs)
    lower[:, 0] = upper[:, -1] = np.nan
    np.testing.assert_allclose(solve(library, lower, diagonal, upper, rhs), expected, atol=1e-14)


@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_value_that_is_not_finite_is_named_and_the_next_solve_works(library, value):
    for n, name in enumerate(["lower", "diagonal", "upper", "rhs"]):
        arrays = random_lines((4, 30))
        arrays[n][2, 5] = value
        with pytest.raises(heptad.InputError, match=f"{name} is not finite at the flat index 65"):
            solve(library, *arrays)
    arrays = random_lines((4, 30))
    np.testing.assert_allclose(solve(library, *arrays), by_lapack(*arrays), atol=1e-14)


def test_a_singular_line_is_named(library):
    coupling, diagonal = np.full((3, 20), -0.1), np.full((3, 20), 0.2)
    diagonal[1, [0, -1]] = 0.1
    with pytest.raises(heptad.NumericalError, match="index 20 is singular"):
        solve(library, coupling, diagonal, coupling, np.ones((3, 20)))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("seed", range(5))
def test_a_line_that_is_singular_but_for_rounding_is_named(library, dtype, seed):
    faces = np.random.default_rng(seed).uniform(0.5, 2, 51).astype(dtype)
    faces[[0, -1]] = 0
    with pytest.raises(heptad.NumericalError, match="singular"):
        solve(library, -faces[:-1], faces[:-1] + faces[1:], -faces[1:], np.ones(50, dtype))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.ones(3), 4, 1, np.ones(5)), r"lower has the shape \(3,\)"),
        ((1, np.ones(4), 1, np.ones(5)), r"diagonal has the shape \(4,\)"),
        ((1, np.ones((2, 5)), 1, np.ones(5)), "diagonal has the shape"),
        ((1, 4, 1, np.ones(5), 1), "no axis 1"),
        ((1, 4, 1, 2.0), "no axis -1"),
        ((1, 4j, 1, np.ones(5)), "diagonal has the type complex128"),
        ((1, 4, None, np.ones(5)), "upper has the type object"),
        ((1, 4, 1, [[1, 2], [3]]), "rhs is no array"),
        ((1, 4, 1, np.ma.masked_less([1.0, 2.0], 2)), "masked"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(heptad.InputError, match=message):
        heptad.solve_tridiagonal(*arguments)


def test_arrays_on_two_devices_are_refused(library):
    if library.name in ("numpy", "torch_cpu"):
        pytest.skip("these arrays are on the host")
    for band, rhs in [(np.ones(5), library.array(np.ones(5))), (library.array(np.ones(5)), np.ones(5))]:
        with pytest.raises(heptad.InputError, match="move them to one device"):
            heptad.solve_tridiagonal(band, 4, 1, rhs)


def test_the_solve_follows_the_work_on_the_callers_stream(library):
    for _ in range(2):
        with library.stream():
            rhs = library.array(np.zeros((2000, 1000)))
            for _ in range(100):
                rhs += 0.03
            assert np.abs(library.host(heptad.solve_tridiagonal(0, 3, 0, rhs)) - 1).max() < 1e-12
