# Most of the time that Xalan-C takes to build goes into the same few headers.
cmake_language(DEFER CALL target_precompile_headers xalan-c PRIVATE
  <algorithm> <functional> <iosfwd> <memory>
  <xalanc/PlatformSupport/DOMStringHelper.hpp>
  <xalanc/PlatformSupport/XalanMessageLoader.hpp>
  <xalanc/XPath/XObject.hpp>
  <xalanc/XPath/XPath.hpp>
  <xalanc/XSLT/StylesheetExecutionContext.hpp>)
cmake_language(DEFER CALL set_source_files_properties
  src/xalanc/XalanDOM/XalanDOMString.cpp DIRECTORY src/xalanc
  PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
