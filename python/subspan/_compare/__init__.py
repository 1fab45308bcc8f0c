"""A study of many methods on one data set or several."""
