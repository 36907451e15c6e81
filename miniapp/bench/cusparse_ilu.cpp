// ILU0-PCG from csrilu02, SpSV, SpMV and cuBLAS.
#include <utility>

#include "miniapp/bench/cusparse.hpp"
#include "miniapp/bench/peers.hpp"
#include "solvers/runtime/buffer.hpp"

namespace heptad {
namespace {

using library::check;
using library::create;
using library::Owned;

constexpr double one = 1;
constexpr double zero = 0;
constexpr auto plain = CUSPARSE_OPERATION_NON_TRANSPOSE;

struct Vector {
  Buffer<double> values;
  Owned<cusparseDnVecDescr_t> described;

  explicit Vector(Buffer<double> given)
      : values(std::move(given)),
        described(
            create(cusparseCreateDnVec, cusparseDestroyDnVec, values.size(), values.data(), CUDA_R_64F)) {}
  double* data() { return values.data(); }
};

struct Triangle {
  Owned<cusparseSpMatDescr_t> matrix;
  Owned<cusparseSpSVDescr_t> analysis = create(cusparseSpSV_createDescr, cusparseSpSV_destroyDescr);
  Buffer<char> work;
};

class CusparseIlu final : public IluPeer {
 public:
  CusparseIlu(Context& context, const HostCsr& matrix, const std::vector<double>& b)
      : context_(context),
        n_(matrix.rows()),
        entries_(matrix.starts.back()),
        starts_(context, matrix.starts),
        columns_(context, matrix.columns),
        values_(context, matrix.values),
        factors_(context, matrix.values),
        b_({context, b}),
        x_({context, n_}),
        r_({context, n_}),
        y_({context, n_}),
        p_({context, n_}),
        q_({context, n_}) {
    check(cublasSetStream(blas_.get(), context.stream()));
    int factor_bytes = 0;
    check(cusparseDcsrilu02_bufferSize(sparse_.get(), n_, entries_, general_.get(), factors_.data(),
                                       starts_.data(), columns_.data(), info_.get(), &factor_bytes));
    factor_work_ = Buffer<char>(context, factor_bytes + 1);
    describe(lower_, CUSPARSE_FILL_MODE_LOWER, CUSPARSE_DIAG_TYPE_UNIT);
    describe(upper_, CUSPARSE_FILL_MODE_UPPER, CUSPARSE_DIAG_TYPE_NON_UNIT);
    std::size_t product_bytes = 0;
    product(cusparseSpMV_bufferSize, &product_bytes);
    product_work_ = Buffer<char>(context, static_cast<Count>(product_bytes) + 1);
    product(cusparseSpMV_preprocess, product_work_.data());
  }

  std::string name() const override { return "cuSPARSE and cuBLAS"; }
  int set_up_ways() const override { return 2; }

  void set_up(int way) override {
    const auto policy = way == 0 ? CUSPARSE_SOLVE_POLICY_USE_LEVEL : CUSPARSE_SOLVE_POLICY_NO_LEVEL;
    const auto on_factors = [&](auto routine) {
      check(routine(sparse_.get(), n_, entries_, general_.get(), factors_.data(), starts_.data(),
                    columns_.data(), info_.get(), policy, factor_work_.data()));
    };
    context_.copy(factors_.data(), values_.data(), entries_ * sizeof(double));
    on_factors(cusparseDcsrilu02_analysis);
    on_factors(cusparseDcsrilu02);
    triangular(cusparseSpSV_analysis, lower_, r_, y_, lower_.work.data());
    triangular(cusparseSpSV_analysis, upper_, y_, q_, upper_.work.data());
  }

  void apply() override { precondition(b_, x_); }

  void solve(const StoppingRule& rule) override {
    x_.values.clear();
    p_.values.clear();
    context_.copy(r_.data(), b_.data(), n_ * sizeof(double));
    const double target = rule.tolerance * rule.tolerance * dot(r_, r_);
    double rho = 1;
    for (int iteration = 0; iteration < rule.max_iterations; ++iteration) {
      precondition(r_, q_);
      const double previous = std::exchange(rho, dot(r_, q_));
      const double beta = rho / previous;
      check(cublasDscal(blas_.get(), n_, &beta, p_.data(), 1));
      add(1, q_, p_);
      product(cusparseSpMV, product_work_.data());
      const double alpha = rho / dot(p_, q_);
      add(alpha, p_, x_);
      add(-alpha, q_, r_);
      if (dot(r_, r_) <= target) break;
    }
  }

  std::vector<double> x() const override { return x_.values.to_host(); }

 private:
  Owned<cusparseSpMatDescr_t> csr(Buffer<double>& values) {
    return create(cusparseCreateCsr, cusparseDestroySpMat, n_, n_, entries_, starts_.data(), columns_.data(),
                  values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                  CUDA_R_64F);
  }

  void describe(Triangle& triangle, cusparseFillMode_t fill, cusparseDiagType_t diagonal) {
    triangle.matrix = csr(factors_);
    check(cusparseSpMatSetAttribute(triangle.matrix.get(), CUSPARSE_SPMAT_FILL_MODE, &fill, sizeof fill));
    check(cusparseSpMatSetAttribute(triangle.matrix.get(), CUSPARSE_SPMAT_DIAG_TYPE, &diagonal,
                                    sizeof diagonal));
    std::size_t bytes = 0;
    triangular(cusparseSpSV_bufferSize, triangle, r_, y_, &bytes);
    triangle.work = Buffer<char>(context_, static_cast<Count>(bytes) + 1);
  }

  template <class Routine, class... Work>
  void triangular(Routine routine, Triangle& triangle, Vector& from, Vector& to, Work... work) {
    check(routine(sparse_.get(), plain, &one, triangle.matrix.get(), from.described.get(), to.described.get(),
                  CUDA_R_64F, CUSPARSE_SPSV_ALG_DEFAULT, triangle.analysis.get(), work...));
  }

  // q = A p
  template <class Routine, class Work>
  void product(Routine routine, Work work) {
    check(routine(sparse_.get(), plain, &one, matrix_.get(), p_.described.get(), &zero, q_.described.get(),
                  CUDA_R_64F, CUSPARSE_SPMV_ALG_DEFAULT, work));
  }

  void precondition(Vector& from, Vector& to) {
    triangular(cusparseSpSV_solve, lower_, from, y_);
    triangular(cusparseSpSV_solve, upper_, y_, to);
  }

  double dot(Vector& a, Vector& b) {
    double result = 0;
    check(cublasDdot(blas_.get(), n_, a.data(), 1, b.data(), 1, &result));
    return result;
  }

  void add(double scale, Vector& from, Vector& to) {
    check(cublasDaxpy(blas_.get(), n_, &scale, from.data(), 1, to.data(), 1));
  }

  Context& context_;
  int n_;
  int entries_;
  Buffer<int> starts_;
  Buffer<int> columns_;
  Buffer<double> values_;
  Buffer<double> factors_;
  Vector b_, x_, r_, y_, p_, q_;
  Owned<cusparseHandle_t> sparse_ = library::open_cusparse(context_);
  Owned<cublasHandle_t> blas_ = create(cublasCreate, cublasDestroy);
  Owned<cusparseMatDescr_t> general_ = create(cusparseCreateMatDescr, cusparseDestroyMatDescr);
  Owned<csrilu02Info_t> info_ = create(cusparseCreateCsrilu02Info, cusparseDestroyCsrilu02Info);
  Owned<cusparseSpMatDescr_t> matrix_ = csr(values_);
  Triangle lower_;
  Triangle upper_;
  Buffer<char> factor_work_;
  Buffer<char> product_work_;
};

}  // namespace

std::unique_ptr<IluPeer> make_cusparse_ilu(Context& context, const HostCsr& matrix,
                                           const std::vector<double>& b) {
  return std::make_unique<CusparseIlu>(context, matrix, b);
}

}  // namespace heptad
