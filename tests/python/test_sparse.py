"""heptad.solve and heptad.Solver, against solutions that are known beforehand."""

import numpy as np
import pytest
import scipy.sparse as sp

import heptad


def grid_matrix(shape, seed=0, shift=0.1):
    """Random conductances on a grid whose last axis runs fastest."""
    cells = np.arange(np.prod(shape)).reshape(shape)
    first = np.concatenate([np.delete(cells, -1, axis).ravel() for axis in range(len(shape))])
    second = np.concatenate([np.delete(cells, 0, axis).ravel() for axis in range(len(shape))])
    half = sp.coo_matrix(
        (np.random.default_rng(seed).uniform(0.5, 2, first.size), (first, second)), (cells.size,) * 2
    )
    couplings = half + half.T
    return sp.csr_matrix(sp.diags(np.ravel(couplings.sum(1)) + shift) - couplings)


def shuffled(matrix):
    order = np.random.default_rng(1).permutation(matrix.shape[0])
    return sp.csr_matrix(matrix[order][:, order]).sorted_indices()


def convective(matrix):
    return sp.csr_matrix(matrix + 0.3 * sp.triu(matrix, 1) + sp.eye(matrix.shape[0]))


def check(library, matrix, solve):
    exact = np.random.default_rng(2).normal(size=matrix.shape[0])
    b = library.array(matrix @ exact)
    x, report = solve(b)
    assert type(x) is type(b)
    np.testing.assert_allclose(library.host(x), exact, atol=1e-6)
    true_residual = np.linalg.norm(matrix @ (library.host(x) - exact)) / np.linalg.norm(matrix @ exact)
    assert report.converged
    assert report.residual == pytest.approx(true_residual, rel=0.01, abs=1e-14)
    return report


def check_solve(library, matrix, **options):
    return check(library, matrix, lambda b: heptad.solve(library.matrix(matrix), b, 1e-11, **options))


def test_a_grid_of_any_shape_is_recognised(library):
    random = np.random.default_rng(27)
    for shape in [
        (1,),
        (2,),
        (300,),
        (2, 2),
        (40, 3),
        *(tuple(random.integers(1, 14, 3)) for _ in range(10)),
    ]:
        report = check_solve(library, grid_matrix(shape))
        assert (report.method, report.uses_grid) == ("pcg", True), shape


@pytest.mark.parametrize("preconditioner", ["ilu0", "jacobi", "none"])
def test_other_matrices_get_the_method_that_suits_them(library, preconditioner):
    matrix = grid_matrix((6, 7, 8))
    periodic = sp.csr_matrix(matrix + sp.diags([[-0.01], [-0.01]], [335, -335], matrix.shape))
    for given, method in [(shuffled(matrix), "pcg"), (periodic, "pcg"), (convective(matrix), "bicgstab")]:
        report = check_solve(library, given, preconditioner=preconditioner)
        assert (report.method, report.uses_grid) == (method, False)


def test_one_unsymmetric_entry_of_a_grid_is_noticed(library):
    for row, column in [(3, 4), (4, 3), (0, 30), (119, 113)]:
        matrix = grid_matrix((4, 5, 6)).tolil()
        matrix[row, column] = 0
        assert not check_solve(library, matrix.tocsr()).uses_grid


def test_an_indefinite_matrix_goes_to_bicgstab(library):
    assert check_solve(library, grid_matrix((4, 5), shift=-0.8)).method == "bicgstab"
    solver = heptad.Solver(library.matrix(grid_matrix((4, 5), shift=-0.8)))
    solver.solve(library.array(np.arange(20.0)))
    solver.refactor(library.matrix(grid_matrix((4, 5))))
    assert solver.solve(library.array(np.arange(20.0)))[1].uses_grid


def test_a_penalty_on_the_boundary_does_not_hide_the_other_rows(library):
    for reorder in (lambda a: a, shuffled):
        laplacian = reorder(grid_matrix((30, 30), shift=0))
        penalty = np.where(np.arange(900) < 30, 1e30, 0)
        x, report = heptad.solve(
            library.matrix(sp.csr_matrix(laplacian + sp.diags(penalty))), library.array(5 * penalty)
        )
        np.testing.assert_allclose(library.host(x), 5, atol=1e-5)
        assert report.converged


def test_multigrid_takes_a_grid_alone(library):
    matrix = grid_matrix((24, 24, 24), shift=1e-3)
    assert (
        check_solve(library, matrix, preconditioner="multigrid").iterations
        < check_solve(library, matrix).iterations / 2
    )
    with pytest.raises(heptad.InputError, match="7-point"):
        check_solve(library, shuffled(matrix), preconditioner="multigrid")


def test_refactoring_follows_values_patterns_and_sizes_on_any_stream(library):
    first, second = grid_matrix((5, 6, 7)), grid_matrix((5, 6, 7), seed=5)
    solver = heptad.Solver(library.matrix(first))
    for matrix in [
        second,
        grid_matrix((7, 6, 5)),
        convective(first),
        convective(second),
        shuffled(first),
        grid_matrix((9, 9)),
        shuffled(first),
        shuffled(second),
        shuffled(convective(second)),
    ]:
        with library.stream():
            solver.refactor(library.matrix(matrix))
            check(library, matrix, lambda b: solver.solve(b, 1e-11))


def test_solve_sees_values_that_changed_in_place_and_forgets_a_dead_matrix():
    matrix = grid_matrix((5, 6))
    x = heptad.solve(matrix, np.ones(30))[0]
    matrix.data *= 2
    np.testing.assert_allclose(heptad.solve(matrix, np.ones(30))[0], x / 2, rtol=1e-6)
    del matrix
    assert not heptad._solvers._kept.sparse


@pytest.mark.parametrize("reorder", [lambda a: a, shuffled])
def test_a_guess_saves_iterations_and_stays_unchanged(library, reorder):
    solver = heptad.Solver(library.matrix(reorder(grid_matrix((9, 9, 9)))))
    b = library.array(np.arange(729.0))
    guess, first = solver.solve(b, 1e-7)
    before = library.host(guess).copy()
    assert solver.solve(b, 1e-8, guess=guess)[1].iterations < first.iterations / 2
    np.testing.assert_array_equal(library.host(guess), before)


def test_every_format_and_type_of_scipy_gives_the_same():
    matrix = sp.csr_matrix(np.round(4 * grid_matrix((4, 5), shift=2).toarray()))
    doubled = sp.csr_matrix((np.repeat(matrix.data, 2) / 2, np.repeat(matrix.indices, 2), 2 * matrix.indptr))
    wide = sp.csr_array(matrix)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    expected = np.linalg.solve(matrix.toarray(), np.arange(20))
    for given in [
        *map(matrix.asformat, ["coo", "csc", "dia", "lil", "bsr", "dok"]),
        matrix.astype(np.float32),
        matrix.astype(int),
        doubled,
        wide,
    ]:
        np.testing.assert_allclose(heptad.solve(given, list(range(20)))[0], expected, rtol=1e-6)
    assert doubled.nnz == 2 * matrix.nnz


def test_too_few_iterations_are_an_error_unless_the_tolerance_is_zero(library):
    matrix, b = library.matrix(grid_matrix((9, 9, 9))), library.array(np.arange(729.0))
    with pytest.raises(heptad.NumericalError, match="did not converge: after 3 iterations"):
        heptad.solve(matrix, b, max_iterations=3)
    assert heptad.solve(matrix, b, 0, 3)[1][:3:2] == (3, False)
    with pytest.warns(heptad.HeptadWarning, match="stalled"):
        heptad.solve(matrix, b, 1e-20)


def test_a_singular_system_is_an_error(library):
    with pytest.raises(heptad.NumericalError, match="singular"):
        heptad.solve(library.matrix(grid_matrix((6, 6), shift=0)), library.array(np.ones(36)))


def test_values_that_are_not_finite_are_named(library):
    matrix, b = grid_matrix((4, 5)), np.ones(20)
    solver = heptad.Solver(library.matrix(matrix))
    with pytest.raises(heptad.InputError, match="b is not finite at the index 7"):
        solver.solve(library.array(np.where(np.arange(20) == 7, np.nan, b)))
    matrix[3, 4] = np.inf
    with pytest.raises(heptad.InputError, match="row 3 of the matrix has a value"):
        solver.refactor(library.matrix(matrix))
    with pytest.raises(heptad.InputError, match="no matrix"):
        solver.solve(library.array(b))


def test_damaged_indices_are_refused(library):
    if library.name.startswith("torch"):
        pytest.skip("a tensor's indices cannot be changed")
    random = np.random.default_rng(27)
    good = grid_matrix((3, 4, 5))
    for _ in range(200):
        solver = heptad.Solver(library.matrix(good))
        matrix = library.matrix(good.copy())
        indices = matrix.indices if random.random() < 0.5 else matrix.indptr
        indices[int(random.integers(len(indices)))] = random.choice([-1, -(2**31), 2**31 - 1, 10**6])
        with pytest.raises(heptad.InputError, match="matrix"):
            solver.refactor(matrix)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((np.eye(3), np.ones(3)), "expected a sparse matrix"),
        ((sp.eye(3, 4), np.ones(3)), "expected a square"),
        ((sp.eye(3) * 1j, np.ones(3)), "complex128"),
        ((sp.csr_matrix((3, 3)), np.ones(3)), "0 entries"),
        ((sp.eye(3), np.ones(4)), r"expected \(3,\)"),
        ((sp.eye(3), np.ones(3), np.nan), "tolerance"),
        ((sp.eye(3), np.ones(3), 1e-8, 9, np.ones(2)), "the guess has the shape"),
        ((sp.eye(3), np.ones(3), 1e-8, 9, None, "ilu"), "expected one of ilu0"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(heptad.InputError, match=message):
        heptad.solve(*arguments)
