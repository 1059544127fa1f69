// What the network learners share: the layers, the loop and the packed member.
#pragma once

#include "model/net.h"
#include "nn/train.h"
#include "train/lesson.h"

// A learner's own state starts with this, since the training's callbacks get it for their context.
typedef struct {
    Lesson *lesson;
    NetInput input;
    size_t hidden; // the width of both hidden layers
    size_t coordinates;
    double lowest[3], range[3];
    Places places;
    Training training;
} NetLesson;

bool net_lesson_run(NetLesson *net, Map *member);
