cmake_minimum_required(VERSION 3.18)
project(mintree LANGUAGES CXX)

set(MINTREE_SANITIZE "" CACHE STRING "Sanitizers to build with, as for GCC's -fsanitize=")
option(MINTREE_FAST_PORTABLE "Optimise the portable build even if this machine runs the one for AVX2" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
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

set(FAST -O2)
set(QUICK -Og -DMINTREE_QUICK_BUILD)  # quick to compile
if(MINTREE_SANITIZE)
  set(CHECKS -fsanitize=${MINTREE_SANITIZE} -fno-sanitize-recover=all)
  # Cheaper to compile, and a wild pointer is still caught where it is used. Inlined checks run faster
  # but compile slower, so only short functions get them.
  list(APPEND CHECKS -fno-sanitize=null,object-size,pointer-overflow,vptr
    --param=asan-instrumentation-with-call-threshold=200)
  set(FAST ${QUICK} -g1 -UNDEBUG ${CHECKS})
endif()

function(add_extension name source)
  nanobind_add_module(${name} STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${source})
  target_include_directories(${name} PRIVATE ${NATIVE})
  target_compile_options(${name} PRIVATE -Wall -Wextra -Wno-psabi ${ARGN})
  target_link_options(${name} PRIVATE ${CHECKS})
  target_link_libraries(${name} PRIVATE Threads::Threads)
endfunction()

# Builds each folder NAME of `kernels` as the module _NAME${suffix}, with the compiler's flags that follow.
function(add_kernels kernels suffix)
  list(LENGTH kernels count)
  # A compiler cache saves more than a precompiled header, and cannot store what uses one.
  if(count GREATER 1 AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    set(headers headers${suffix})
    file(CONFIGURE OUTPUT empty.cpp CONTENT "")
    add_extension(${headers} ${CMAKE_CURRENT_BINARY_DIR}/empty.cpp ${ARGN})
    set_target_properties(${headers} PROPERTIES DEFINE_SYMBOL "")
    target_precompile_headers(${headers} PRIVATE ${NATIVE}/common/precompiled.hpp)
  endif()
  foreach(kernel ${kernels})
    set(name _${kernel}${suffix})
    add_extension(${name} ${NATIVE}/${kernel}/binding.cpp ${ARGN})
    target_compile_definitions(${name} PRIVATE MINTREE_MODULE=${name})
    if(headers)
      target_precompile_headers(${name} REUSE_FROM ${headers})
    endif()
    install(TARGETS ${name} LIBRARY DESTINATION mintree/search/native)
  endforeach()
endfunction()

add_extension(_cpu ${NATIVE}/cpu.cpp ${QUICK})
install(TARGETS _cpu LIBRARY DESTINATION mintree/search/native)

# No search spends time in nanobind, so it is compiled in one piece and hardly optimised.
get_target_property(libraries _cpu LINK_LIBRARIES)
list(FILTER libraries INCLUDE REGEX "^nanobind")
if(nanobind_VERSION VERSION_GREATER_EQUAL 3.1)  # older sources may clash
  set_target_properties(${libraries} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
endif()
target_compile_options(${libraries} PRIVATE -Og)

file(GLOB kernels RELATIVE ${NATIVE} CONFIGURE_DEPENDS ${NATIVE}/*/binding.cpp)
list(TRANSFORM kernels REPLACE /binding.cpp "")

# Each kernel is built for any processor, and on x86-64 once more for AVX2; native/__init__.py picks one.
set(portable ${FAST})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  list(REMOVE_ITEM kernels local)  # it gains nothing by AVX2
  add_kernels(local "" ${FAST})
  add_kernels("${kernels}" _avx2 ${FAST} -mavx2 -mpopcnt -mbmi -mbmi2)
  # Where this machine runs the AVX2 build, the portable one is only a spare.
  if(NOT (MINTREE_FAST_PORTABLE OR MINTREE_SANITIZE OR CMAKE_CROSSCOMPILING))
    include(CheckCXXSourceRuns)
    set(CMAKE_REQUIRED_INCLUDES ${NATIVE})
    check_cxx_source_runs("#include <cpu.hpp>\nint main() { return !mintree::has_avx2(); }" RUNS_AVX2)
    if(RUNS_AVX2)
      set(portable ${QUICK})
    endif()
  endif()
else()
  list(APPEND portable -ffp-contract=off)  # a fused multiply-add would round otherwise than on x86-64
endif()
add_kernels("${kernels}" "" ${portable})
