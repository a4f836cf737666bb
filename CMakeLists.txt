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

# One whole module for each instruction set. Inside a single binary the linker
# could hand an AVX2 copy of a template to baseline code.
function(add_core name)
  pybind11_add_module(${name} NO_EXTRAS ${core_sources})
  target_include_directories(${name} PRIVATE cpp)
  target_compile_definitions(${name} PRIVATE ISORIPS_MODULE=${name})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  # Contraction is off so that a sum rounds the same way wherever it is inlined.
  target_compile_options(${name} PRIVATE
    -Wall -Wextra -Wshadow -Wno-psabi $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical>
    -fno-math-errno -ffp-contract=off ${ARGN})
  if(ISORIPS_WERROR)
    target_compile_options(${name} PRIVATE -Werror)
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
