// Every object in the world.
#include "daemon/interest/object_policy.h"

namespace vicinity {

Zone AllZone(const ObjectRule& /*rule*/, const glm::dvec3& /*position*/, double /*scale*/) {
  return {Box::Everywhere()};
}

}  // namespace vicinity
