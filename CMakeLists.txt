cmake_minimum_required(VERSION 3.18)
project(mintree LANGUAGES CXX)

set(MINTREE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for -fsanitize=")
option(MINTREE_AVX2 "On x86-64, also build each kernel for AVX2" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(nanobind CONFIG REQUIRED)
find_package(Threads REQUIRED)

# Records name the commit that made them, and an installed package has no checkout to ask.
execute_process(COMMAND git --git-dir=.git describe --always --dirty --abbrev=40 --exclude=*
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} OUTPUT_VARIABLE commit ERROR_QUIET)
if(commit)
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/commit.txt ${commit})
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/commit.txt DESTINATION mintree)
endif()

set(NATIVE ${CMAKE_CURRENT_SOURCE_DIR}/src/mintree/search/native)

function(add_extension name source)
  nanobind_add_module(${name} NOMINSIZE NB_SUPPRESS_WARNINGS ${source})
  target_include_directories(${name} PRIVATE ${NATIVE})
  target_compile_definitions(${name} PRIVATE MINTREE_MODULE=${name})
  target_compile_options(${name} PRIVATE -O2 -Wall -Wextra -Wno-psabi ${ARGN})
  target_link_libraries(${name} PRIVATE Threads::Threads)
  if(MINTREE_SANITIZE)
    target_compile_options(${name} PRIVATE -O1 -g1 -UNDEBUG -fsanitize=${MINTREE_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${name} PRIVATE -fsanitize=${MINTREE_SANITIZE})
  endif()
  install(TARGETS ${name} LIBRARY DESTINATION mintree/search/native)
endfunction()

# Each kernel is built for any processor, and on x86-64 once more for AVX2 if it gains by that;
# native/__init__.py picks one.
add_extension(_cpu ${NATIVE}/cpu.cpp)
file(GLOB bindings CONFIGURE_DEPENDS ${NATIVE}/*/binding.cpp)
foreach(binding ${bindings})
  get_filename_component(folder ${binding} DIRECTORY)
  get_filename_component(kernel ${folder} NAME)
  add_extension(_${kernel} ${binding})
  if(MINTREE_AVX2 AND NOT kernel STREQUAL "local" AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    add_extension(_${kernel}_avx2 ${binding} -mavx2 -mpopcnt -mbmi -mbmi2)
  endif()
endforeach()
