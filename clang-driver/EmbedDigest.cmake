# Writes OUTPUT, the definition of pluginDigest(), from the file PLUGIN.
# An OUTPUT that is already right keeps its time stamp, so that rebuilding the
# same plugin neither relinks the driver nor empties compiler caches.
file(SHA256 "${PLUGIN}" digest)
file(CONFIGURE OUTPUT "${OUTPUT}" CONTENT [[
#include "PluginDigest.h"

const char *backstop::pluginDigest() {
  return "@digest@";
}
]] @ONLY)
