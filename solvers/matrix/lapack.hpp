// LAPACK's routines for real symmetric eigenproblems. The last arguments are the lengths of Fortran's
// strings.
#pragma once

#include <cstddef>

// NOLINTBEGIN(readability-identifier-naming): Fortran's names
extern "C" {
void dsyev_(const char* job, const char* half, const int* n, double* a, const int* lda, double* w,
            double* work, const int* work_size, int* info, std::size_t, std::size_t);
void dstevr_(const char* job, const char* range, const int* n, double* d, double* e, const double* from,
             const double* to, const int* first, const int* last, const double* tolerance, int* found,
             double* w, double* z, const int* ldz, int* support, double* work, const int* work_size,
             int* integers, const int* integer_count, int* info, std::size_t, std::size_t);
void dbdsqr_(const char* half, const int* n, const int* vt_columns, const int* u_rows, const int* c_columns,
             double* d, double* e, double* vt, const int* ldvt, double* u, const int* ldu, double* c,
             const int* ldc, double* work, int* info, std::size_t);
}
// NOLINTEND(readability-identifier-naming)
