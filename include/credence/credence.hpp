// All that a program with its own rule, choice or world needs.
#pragma once

#include <credence/choice.hpp>
#include <credence/errors.hpp>
#include <credence/main.hpp>
#include <credence/rule.hpp>
#include <credence/study.hpp>
#include <credence/world.hpp>
