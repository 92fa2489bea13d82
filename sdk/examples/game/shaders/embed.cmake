# Writes the .glsl files beside this script into the C++ file OUTPUT, which defines ShaderSource() of gl.h.
file(GLOB shaders ${CMAKE_CURRENT_LIST_DIR}/*.glsl)
set(code "#include <string_view>\nnamespace game {\nconst char* ShaderSource(std::string_view name) {\n")
foreach(shader ${shaders})
  cmake_path(GET shader STEM name)
  file(READ ${shader} text)
  string(APPEND code "  if (name == \"${name}\") return R\"glsl(${text})glsl\";\n")
endforeach()
file(WRITE ${OUTPUT} "${code}  return \"#error No such shader.\";\n}\n}\n")
