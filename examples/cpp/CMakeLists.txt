# cmake -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && build/wright_fisher
cmake_minimum_required(VERSION 3.16)
project(wright_fisher CXX)

find_package(clues 0.1 REQUIRED)

add_executable(wright_fisher wright_fisher.cpp)
target_compile_features(wright_fisher PRIVATE cxx_std_17)
target_link_libraries(wright_fisher PRIVATE clues::clues) # Or clues::static.
