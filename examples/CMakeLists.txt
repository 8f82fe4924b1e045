# Builds the examples against an installed mpconv.
cmake_minimum_required(VERSION 3.21)
project(mpconv_examples C)

find_package(mpconv REQUIRED)

foreach(example build_profile release_gate)
  add_executable(${example} ${example}.c)
  target_link_libraries(${example} PRIVATE mpconv::mpconv)
endforeach()
