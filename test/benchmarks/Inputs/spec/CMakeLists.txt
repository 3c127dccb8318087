# Stands in for llvm-test-suite.
cmake_minimum_required(VERSION 3.20)
project(Suite C)
add_executable(old old.c)
