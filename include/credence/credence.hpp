// All that a program with its own rule or world needs.
#pragma once

#include <credence/errors.hpp>
#include <credence/main.hpp>
#include <credence/rule.hpp>
#include <credence/study.hpp>
#include <credence/world.hpp>
