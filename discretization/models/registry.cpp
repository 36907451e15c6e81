#include "discretization/models/registry.hpp"

// clang-format off
namespace heptad::denoise { ModelType type(); }
namespace heptad::diffusion { ModelType type(); }
namespace heptad::flow { ModelType type(); }
namespace heptad::heat { ModelType type(); }
namespace heptad::helmholtz { ModelType type(); }
namespace heptad::maxwell { ModelType type(); }
namespace heptad::option { ModelType type(); }
namespace heptad::scan { ModelType type(); }
namespace heptad::wave { ModelType type(); }
// clang-format on

namespace heptad {

const std::vector<ModelType>& model_types() {
  static const std::vector<ModelType> types{heat::type(),      wave::type(),      option::type(),
                                            scan::type(),      diffusion::type(), flow::type(),
                                            helmholtz::type(), maxwell::type(),   denoise::type()};
  return types;
}

}  // namespace heptad
