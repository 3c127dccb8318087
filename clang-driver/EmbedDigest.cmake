# Writes OUTPUT, the definition of version(), from VERSION and the file PLUGIN.
# An OUTPUT that is already right keeps its time stamp, so that rebuilding the
# same plugin neither relinks the driver nor empties compiler caches.
file(SHA256 "${PLUGIN}" digest)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "Version.h"

std::string backstop::version() {
  return "Backstop @VERSION@ (plugin @digest@)";
}
]] @ONLY)
