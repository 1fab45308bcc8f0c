"""Every constant of the default that was chosen by measuring accuracy against true labels."""

# What kind of data it is.

# Non-negative rows are taken for counts if they have at least this many features,
FEWEST_COUNT_FEATURES = 100
# and are sparse, or their non-zero entries' root mean square is this many times their mean.
HEAVY_TAIL = 2.5
# A table's features are in different units if the largest deviation is this many times the median.
# With many features that is common, and the sorted deviations must jump by this factor instead.
UNIT_RATIO = 30
# From this ratio on, standardising a table is worth one more candidate.
POSSIBLE_UNIT_RATIO = 3
# With no more features than this, a row's length matters too much for unit rows to be tried.
MOST_FEATURES_OF_POSITIONS = 4
# Noise features are looked for if the number of features is in this range.
FEATURES_TO_SELECT_FROM = 20, 5000
# A feature is noise if its `feature_ties` are below NOISE_TIE, and signal if above SIGNAL_TIE.
# "select" is tried if LEAST_NOISE_SHARE of the features are noise, and FEWEST_SIGNALS are signal.
NOISE_TIE, SIGNAL_TIE, LEAST_NOISE_SHARE, FEWEST_SIGNALS = 1.05, 1.4, 0.25, 8
# Entries may be corrupted if a low-rank fit leaves this share of the variance, with a median that
# is below this share of its root mean square. For normal noise that would be 0.67.
LEAST_CORRUPTED_SHARE, MOST_CORRUPTED_MEDIAN = 0.45, 0.65
# A robust fit is then tried if no candidate has this agreement, on at most this many entries.
MOST_CORRUPTED_AGREEMENT, MOST_ROBUST_ENTRIES = 0.85, 3_000_000
# Data is thin, as motion is, if this many directions for each cluster hold nearly all its variance.
THIN_DIRECTIONS, NEGLIGIBLE_ENERGY = 4, 1e-4

# Gaps.

# The most directions of one Gaussian for all rows, and at first of each part of a mixture.
WHOLE_RANK, PART_RANK = 40, 10
# The parts for each cluster, the clusters that are assumed if their number is open, and the fewest
# rows for each part.
PARTS_PER_CLUSTER, UNKNOWN_CLUSTERS, FEWEST_PART_ROWS = 1.5, 16, 15
# Shares of the variance. Below the first, what a Gaussian leaves is as little as in motion. Above
# the second, its guesses are no better a start than zeros.
NOISE_SHARES = 0.01, 0.4
# A mixture must raise the log evidence by this much for each observed entry.
LEAST_EVIDENCE_GAIN = 0.05
# From this many features on, all have the same noise.
FEWEST_ALIKE_FEATURES = 200
# A row is not in the graph if the doubt of its fill is this many times the median, and over this.
DOUBT_RATIO, LEAST_DOUBT = 2.5, 0.02

# The model of the clusters.

# The most directions of a flat cluster and of a part of a curved one, the rows of such a part for
# each direction, its fewest rows, and the most parts of a cluster.
FLAT_RANK, CURVED_RANK, ROWS_PER_DIRECTION, FEWEST_CURVED_ROWS, MOST_PARTS = 64, 20, 9, 24, 32
# A refit is taken to choose each candidate with a chance in proportion to exp(score / this).
REFIT_TEMPERATURE = 0.06
# How many deviations above healthy rows a sign of novelty starts to count, for the misfit within
# the axes, the remainder beyond them, the nearness of a second cluster, and an unusual length.
NOVELTY_STARTS = -0.5, -1.0, -0.5, 0.0

# Junk.

FEWEST_ROWS_TO_SCREEN = 40
MOST_JUNK = 0.45
# With no more features than this, junk is judged by position and not by direction.
MOST_FEATURES_OF_BOXES = 10
# Two groups of scores must fit JUNK_GAIN better than one, in log likelihood for each row. Where
# junk is judged by position it is BOX_GAIN, as the tail of any cluster looks like junk there.
JUNK_GAIN, BOX_GAIN = 0.01, 0.07
# Or else the rows that score as shuffled ones do must be told apart with this estimated F1 score.
JUNK_F_SCORE = 0.8
# Shuffling junk raises its remoteness by less than TIGHT_TOLERANCE. LOOSE_TOLERANCE applies if its
# distances to its neighbours are more alike than those of SAMENESS_QUANTILE of the other rows.
TIGHT_TOLERANCE, LOOSE_TOLERANCE, SAMENESS_QUANTILE = 0.04, 0.15, 0.9
# Suspects are no junk if their correlations exceed chance by this many deviations. Junk with some
# real rows among it reaches 8, and the loose clusters of cells mostly exceed 20.
DEVIATIONS_BEYOND_CHANCE = 10

# The candidates.

KERNEL_NEIGHBORS = 30
# Principal axes for a kernel, for a denoised kernel (this many for each cluster, and at least so
# many), and for the linear fits of fine detail.
KERNEL_AXES = 50
DENOISED_AXES_PER_CLUSTER, FEWEST_DENOISED_AXES = 2, 10
DETAIL_AXES = 400
# Eigenvectors cost rows times clusters squared, so beyond this many the refined cut stands in.
MOST_EIGENVECTORS = 64
# A row is unusual if its leverage is this many times the median. Such rows may be small clusters.
HIGH_LEVERAGE = 10

# Symmetric data.

# Rows are symmetric about the origin if this share of them point away from their most parallel row,
# and the cubes of their cosines sum to less than this many deviations.
LEAST_OPPOSED_SHARE, MOST_SKEW = 0.35, 3.0
# With no more than MOST_FEATURES_OF_POSITIONS, a winner with this separation is not challenged.
SEPARATION_OF_POSITIONS = 0.25
# A signed fit can win only if it has this agreement with fits of half the rows, and if it
# falls short of the winner's flatness by no more than this.
LEAST_SIGNED_STEADINESS, MOST_SIGNED_FLATNESS_LOSS = 0.25, 0.015
# The widest graph for noise has a cluster's size of ties for each node, but no more than this.
MOST_NOISY_TIES = 120

# Flats that cross.

# They are looked for in wide rows if at most this many directions stand above the noise, and only
# if there are at most this many clusters.
MOST_FLAT_AXES, MOST_FLATS = 32, 20
# The search sees this many rows, or this many for each flat and feature if that is more. It is
# skipped if the product of its rows, its flats and the square of its features is above the last.
FLAT_ROWS, FLAT_ROWS_PER_FEATURE, MOST_FLAT_WORK = 2000, 10, 2e7
# A Gaussian is a clear flat if one of its variances is FLAT_GAP times the next, that next one is at
# most MOST_THICKNESS of all rows' variance, and two halves gain at most MOST_BEND in log density.
FLAT_GAP, MOST_THICKNESS, MOST_BEND = 10.0, 0.1, 0.8
# The rows must also have this certainty. Real clusters often have a thin core within many strays.
LEAST_FLAT_CERTAINTY = 0.75
# Clear flats win if their log density for each row leads that of the best other candidate by the
# first of these. It is the second if that candidate's clusters are well separated, or if one has
# fewer than this many rows for each feature.
LEAST_LEADS, FEWEST_ROWS_PER_FEATURE = (-0.05, 0.5), 2
# If their number is open, it is below this. Two that gain no more than MOST_BEND are then one.
MOST_COUNTED_FLATS = 9
# Filled gaps make flats of their own, so at least this share of the rows must have had none.
LEAST_WHOLE_SHARE = 0.5

# The search.

TRIAL_ROWS, TRIAL_ROWS_PER_CLUSTER = 4000, 30
# The starts that a cut combines, in general, for fine detail, and for k-means on positions.
TRIAL_EFFORT, DETAIL_EFFORT, COMPACT_EFFORT = 2, 10, 10
# A candidate's vote weighs the exponential of these multiples of its family's mean agreement, its
# flatness and the fourth power of its separation.
VOTE_STABILITY, VOTE_FLATNESS, VOTE_SEPARATION = 3.0, 50.0, 6.0
# Random labels are flat too, so flatness counts in full only from this mean agreement on.
CREDIBLE_STABILITY = 0.7
# In a table, linear fits drop out unless one is this much flatter than the median, or this
# separate.
LEAST_TABLE_FLATNESS, LEAST_TABLE_SEPARATION = 0.05, 0.75
# A family goes on to its other graphs if its vote weighs this share of the heaviest.
LEAST_VOTE = 0.15
# The score adds these multiples of the criteria to the weighted agreement with all candidates.
SCORE_AGREEMENT, SCORE_SEPARATION, SCORE_ROUNDNESS = 0.6, 0.45, 0.3
# Modularity can spend a cluster on a tight fragment, which then seems well separated. So up to this
# much is added for the size of the smallest cluster, in full from this share of the mean size on.
SCORE_FULLNESS, FULL_SHARE = 0.03, 0.5
# The clusters are taken to differ in fine detail if no local fit has a vote of this weight, and no
# candidate this separation. The score is then flatness plus this multiple of agreement.
MOST_LOCAL_VOTE, MOST_DETAIL_SEPARATION, DETAIL_AGREEMENT = 0.2, 0.85, 0.07
# The precisions of the coding rates, as shares of the mean squared distance between rows.
COARSE_PRECISION, FINE_PRECISION, THIN_PRECISION = 0.1, 0.002, 1e-7
# Separation is worked out if no cluster's conductance is above this, and none has fewer nodes.
MOST_SEPARATE_CONDUCTANCE, FEWEST_SEPARATE_NODES = 0.2, 8
# Samples along a line leave gaps by chance, so a ratio of conductances below this means nothing.
CONDUCTANCE_FLOOR = 0.004
# The search ends at once on linear subspaces that are this well separated.
SETTLED_SEPARATION = 0.95
# A named representation's own affinity wins unless another graph's contrast is this much higher.
# There is no such margin against a graph with this agreement, unless the data is thin.
OWN_AFFINITY_MARGIN, SETTLED_AGREEMENT = 0.15, 0.9
# This multiple of the difference in flatness is added to that in contrast.
OWN_AFFINITY_FLATNESS = 15.0
MOST_TIES_FOR_CONTRAST = 100
# Clusters are round if their covariances are at most this many times as uneven as a sphere's.
MOST_ROUND_UNEVENNESS = 1.08

# The number of clusters.

# With k clusters and n rows, modularity is most often right at the resolution RESOLUTION (k /
# 10)^GROWTH_WITH_CLUSTERS (n / 1000)^GROWTH_WITH_ROWS, give or take this much as a log.
RESOLUTION, GROWTH_WITH_CLUSTERS, GROWTH_WITH_ROWS, RESOLUTION_DEVIATION = 0.42, 0.25, -0.2, 0.6
# The same where clusters differ in fine detail, whose graphs are less sharp.
DETAIL_RESOLUTION = 0.55
# Numbers within this much of each other, as a log, share their evidence.
COUNT_DEVIATION = 0.12
# A number k is plain if it holds over the ratio PLAIN_RATIO (k / 4)^PLAIN_GROWTH of resolutions, or
# LEAST_PLAIN_RATIO if that is more. Each resolution has the floor added.
PLAIN_RATIO, PLAIN_GROWTH, LEAST_PLAIN_RATIO, RESOLUTION_FLOOR = 5.5, -0.35, 2.0, 0.01
# A cluster of strays has less than this share of the rows, and parts at a lower resolution than
# this.
STRAY_SHARE, STRAY_RESOLUTION = 0.012, 0.1
# Copies of a row count only if they are this share of all rows.
COUNTED_COPIES = 0.1
# Motion is counted by eigenvalue gaps if it has at most this many directions. The gaps are relative
# to the eigenvalue plus this floor.
MOST_MOTION_RANK, EIGENVALUE_FLOOR = 8, 0.002

# Quality asks whether the clusters are found again in this share of the rows.
QUALITY_SHARE = 0.6

# Large data.

# Flat clusters are fitted on this many rows, once X has twice as many.
SUBSET_ROWS, SUBSET_ROWS_PER_CLUSTER = 10_000, 100
# If X has over twice the trial's rows, LARGE_LOCAL_GAIN is added to the score of a local fit.
# LARGE_DRIFT_LOSS is taken off for a local fit with SSM, and for any cut by modularity.
LARGE_LOCAL_GAIN, LARGE_DRIFT_LOSS = 0.05, 0.1

# A graph of the caller's own.

# The starts of the refined cut. On graphs of nearest neighbours, more gain nothing.
GRAPH_EFFORT = 2
# With more ties than this for each node, a graph is cut by this many of each node's strongest,
CROWDED_DEGREE, STRONG_TIES = 50, 10
# if their clusters have this cohesion. Those of random ties have about 0.4.
LEAST_STRONG_COHESION = 0.55
# Below this cohesion the eigenvalues give the number of clusters, if one gap between them is this
# many times any that follows.
CLEAR_COHESION, PLAIN_EIGENGAP = 0.75, 3.0

# Several views.

# A dense view's axes are whitened to this power, down to this share of the largest variance.
WHITENING, LEAST_WHITENED_VARIANCE = 0.5, 1e-3
# Its noise is taken to be this multiple of this quantile of the axes' variances.
NOISE_MULTIPLE, NOISE_QUANTILE = 2, 0.25
# Sparse views are joined on this many axes, where a view's own covariance counts this much.
TEXT_AXES, OWN_COVARIANCE = 50, 0.1
# A view's weight is this power of its agreement, which is measured on this many neighbours.
WEIGHT_POWER, VIEW_NEIGHBORS = 1.5, 10
# A sample that a view lacks takes the mean of this many others.
DONORS = 10
# A sample is an outlier if it is junk in views that hold more than this share of the weight.
JUNK_VIEW_SHARE = 0.4
