cmake_minimum_required(VERSION 3.20)
project(isorips LANGUAGES C CXX)

option(ISORIPS_WERROR "Treat compiler warnings as errors" OFF)
set(ISORIPS_INSTRUCTION_SETS "baseline;x86_64_v3" CACHE STRING
  "The builds of the core; name one to halve the time of a development build")
set(ISORIPS_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(Threads REQUIRED)

if(ISORIPS_SANITIZE)
  add_compile_options(
    -fsanitize=${ISORIPS_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -g1 -O1)
  add_link_options(-fsanitize=${ISORIPS_SANITIZE})
endif()

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS cpp/*.cpp)
file(GLOB binding_sources CONFIGURE_DEPENDS cpp/bindings/*.cpp)
list(REMOVE_ITEM core_sources ${binding_sources})

add_library(core_settings INTERFACE)
target_include_directories(core_settings INTERFACE cpp)
target_link_libraries(core_settings INTERFACE Threads::Threads)
# Contraction is off so that a sum rounds the same way wherever it is inlined.
target_compile_options(core_settings INTERFACE
  -Wall -Wextra -Wshadow -Wno-psabi $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>
  -fno-math-errno -ffp-contract=off $<$<BOOL:${ISORIPS_WERROR}>:-Werror>)

# Each of these folders is compiled as one translation unit, since its many short files instantiate
# the same templates. Names in its anonymous namespaces must therefore differ.
foreach(folder matching rips/long_classes rips/representatives support text)
  file(GLOB_RECURSE sources cpp/${folder}/*.cpp)
  cmake_path(GET folder FILENAME group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endforeach()

# pybind11 is slow to compile, so the bindings are one translation unit, built once for the baseline.
add_library(bindings OBJECT ${binding_sources})
target_link_libraries(bindings PRIVATE core_settings pybind11::module)
target_compile_definitions(bindings PRIVATE ISORIPS_ANY_INSTRUCTION_SET)
if(NOT ISORIPS_SANITIZE)
  target_compile_options(bindings PRIVATE $<$<CONFIG:Release>:-O2>)  # they hold no hot loop
endif()
set_target_properties(bindings PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
  POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

# One whole module for each instruction set. Inside a single binary the linker could hand an AVX2
# copy of a template to baseline code. The bindings can safely get one, since a module is imported
# only where its instructions run; they are linked last, so that the engine keeps its own copies.
function(add_core name)
  pybind11_add_module(${name} NO_EXTRAS ${core_sources})
  target_link_libraries(${name} PRIVATE core_settings bindings)
  target_compile_options(${name} PRIVATE ${ARGN})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  # The standard headers take longer to parse than most files take to compile. A compiler cache
  # such as ccache would pass over every file that used a precompiled header.
  if(NOT CMAKE_CXX_COMPILER_LAUNCHER)
    target_precompile_headers(${name} PRIVATE
      <algorithm> <array> <atomic> <bit> <chrono> <condition_variable> <deque> <functional> <memory>
      <mutex> <numeric> <optional> <span> <stdexcept> <string> <thread> <variant> <vector>
      cpp/support/simd.hpp cpp/support/buffer.hpp)
  endif()
  install(TARGETS ${name} DESTINATION isorips)
endfunction()

if(baseline IN_LIST ISORIPS_INSTRUCTION_SETS)
  add_core(_core_baseline)
endif()

include(CheckCXXCompilerFlag)
check_cxx_compiler_flag(-march=x86-64-v3 HAVE_X86_64_V3)
if(HAVE_X86_64_V3 AND x86_64_v3 IN_LIST ISORIPS_INSTRUCTION_SETS)
  add_core(_core_x86_64_v3 -march=x86-64-v3)
endif()

file(GLOB_RECURSE cython_includes CONFIGURE_DEPENDS python/*.pxi)
file(GLOB_RECURSE cython_sources CONFIGURE_DEPENDS python/*.pyx)
foreach(pyx ${cython_sources})
  cmake_path(GET pyx STEM name)
  cmake_path(GET pyx PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/python)
  add_custom_command(OUTPUT ${name}.cpp DEPENDS ${pyx} ${cython_includes} VERBATIM
    COMMAND Python::Interpreter -m cython --cplus ${pyx} -o ${name}.cpp)
  Python_add_library(${name} MODULE WITH_SOABI ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  install(TARGETS ${name} DESTINATION ${folder})
endforeach()
