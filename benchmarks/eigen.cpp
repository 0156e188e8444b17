// Eigen's Tensor module on a thread pool, behind a C interface for the benchmark.
#define EIGEN_USE_THREADS
#include <unsupported/Eigen/CXX11/Tensor>

namespace {

template <int Rank>
using Map = Eigen::TensorMap<Eigen::Tensor<float, Rank, Eigen::RowMajor>>;

template <int Rank>
Map<Rank> map(float* data, const long* shape) {
  Eigen::DSizes<long, Rank> sizes;
  std::copy_n(shape, Rank, sizes.begin());
  return Map<Rank>(data, sizes);
}

Eigen::ThreadPoolDevice* device;

template <int Rank>
void correlate(float* a, long* a_shape, float* v, long* v_shape, float* out, long* out_shape) {
  Eigen::array<long, Rank> axes;
  for (int axis = 0; axis < Rank; ++axis) axes[axis] = axis;
  map<Rank>(out, out_shape).device(*device) =
      map<Rank>(a, a_shape).convolve(map<Rank>(v, v_shape), axes);
}

template <int Rank>
void cumsum(float* x, long* shape, float* out, long axis) {
  map<Rank>(out, shape).device(*device) = map<Rank>(x, shape).cumsum(axis);
}

}  // namespace

extern "C" {

void start(long threads) {
  device = new Eigen::ThreadPoolDevice(new Eigen::ThreadPool(threads), threads);
}

void correlate(float* a, long* a_shape, float* v, long* v_shape, float* out, long* out_shape,
               long rank) {
  auto run = rank == 1 ? correlate<1> : rank == 2 ? correlate<2> : correlate<3>;
  run(a, a_shape, v, v_shape, out, out_shape);
}

void matmul(float* a, long* a_shape, float* b, long* b_shape, float* out, long* out_shape) {
  Eigen::array<Eigen::IndexPair<long>, 1> pairs = {Eigen::IndexPair<long>(1, 0)};
  map<2>(out, out_shape).device(*device) = map<2>(a, a_shape).contract(map<2>(b, b_shape), pairs);
}

void patches(float* x, long* shape, float* out, long* out_shape) {
  Eigen::DSizes<long, 2> patch(out_shape[1], out_shape[2]);
  map<3>(out, out_shape).device(*device) = map<2>(x, shape).extract_patches(patch);
}

void cumsum(float* x, long* shape, float* out, long*, long rank, long axis) {
  (rank == 1 ? cumsum<1> : cumsum<2>)(x, shape, out, axis);
}
}
