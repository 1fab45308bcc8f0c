#include "linalg/neighbours.hpp"

#include "linalg/coefficients.hpp"

namespace subspan {

template <class T>
Sparse nearest_neighbours(const View& atoms, const View& queries, Index count, bool skip_own) {
  // a is nearest to x where aᵀx − ‖a‖²/2 is largest. Centring keeps that accurate.
  const Index d = atoms.rows();
  const Vector centre = atoms.rowwise().mean();
  const auto extended = [&](const View& x, bool is_atom) {
    MatrixOf<T> out = allocate<T>(d + 1, x.cols());
    parallel_for(x.cols(), grain(d), [&](Index j) {
      out.col(j).head(d) = (x.col(j) - centre).cast<T>();
      out(d, j) = is_atom ? -out.col(j).head(d).squaredNorm() / 2 : 1;
    });
    return out;
  };
  const MatrixOf<T> a = extended(atoms, true), b = extended(queries, false);
  const Selection nearest{count, false, -std::numeric_limits<double>::infinity(), true};
  return top_k(FactoredView<T>{view(a), view(b)}, nearest, skip_own);
}

template Sparse nearest_neighbours<double>(const View&, const View&, Index, bool);
template Sparse nearest_neighbours<float>(const View&, const View&, Index, bool);

}  // namespace subspan
