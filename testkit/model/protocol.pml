/* Giveway's protocol, for the spin model checker. Run ./check.
 *
 * One file group, one plan over it, two writers, two executors, a janitor, a cleaner and an
 * archiver. There is no lock, since a lease can expire under its holder. Any process can stall
 * between any two steps for ever, which also covers a crash. A writer that loses stays pending.
 *
 * -DWITHOUT=<guard> switches one guard off.
 */
#define FENCE         1  /* a decision counts only once it has won the next journal slot */
#define FINISH        2  /* the last entry's effects are applied before the timeline is read */
#define STAGING       3  /* publishing moves a staged file, and one that is gone has been published */
#define DECLARE       4  /* a writer cancels the plan before its work, not only as it commits */
#define CANCEL_CHECK  5  /* an executor does not complete a cancelled plan */
#define HOLD          6  /* the disarmed plan holds archival back until it is retired */
#define LAST_SWEEP    7  /* retiring deletes the plan's output once more */
#define RECENT_ABORTS 8  /* Giveway's reader hides the files of an abort that was archived */
#define CLEAN_FIRST   9  /* a completed plan is archived only once its input is gone */
#ifndef WITHOUT
#define WITHOUT 0
#endif
#define ON(guard) (WITHOUT != guard)

/* The files under .hoodie, one bit each. An entry publishes and then deletes, lowest bit first. */
#define REQUEST    1            /* the cancel request */
#define RECENT     2            /* recent-aborts.json names the plan */
#define DISARMED   4            /* the plan with no inputs that a cancel puts in its place */
#define REQUESTED  8
#define INFLIGHT   16
#define PENDING(w) (32 << (w))
#define ABORTED    128
#define COMMIT(t)  (256 << (t)) /* the completed file of time t */
#define COMMITS    (31 * 256)

/* Instant times. LATEST is a commit in another partition, which follows both writers' starts. */
#define FIRST     0
#define PLAN      1
#define WRITER(w) (2 + (w))
#define LATEST    4

#define LOWEST(bits) ((bits) & -(bits))
#define PLAN_PENDING(f) (((f) & (REQUESTED | DISARMED)) && !((f) & (COMMIT(PLAN) | ABORTED)))
#define CANCELLABLE(f)  (PLAN_PENDING(f) && !((f) & REQUEST))
/* Hudi's rule: a time is committed if it has a completed file, or is older than all that have. */
#define COMMITTED(t) ((files & COMMIT(t)) || COMMIT(t) < LOWEST(files & COMMITS))

short files = COMMIT(FIRST) | REQUESTED | COMMIT(LATEST);

/* The journal: the effects still to apply, and those that can be repeated. */
short toPublish, toDelete, staged, published, deleted;

/* Data files. Rows are a bit for each writer's update, and one for the rows that were there. */
#define OLD 0
#define NEW 1
#define FIRST_ROWS 4
bit  inputExists = 1, outputExists;
byte versionRows[2];
bit  versionGroup[2];

/* What the guarantees are checked against. */
byte begun, acknowledged, claims;
bit  cancelAcknowledged, completed, aborted;
bit  graceOver, wroteLate;

/* What a reader sees of each group. These are zero between steps. */
byte seenRows[2];
bit  lost, doubled;

inline seeVersion(w) {
  if
  :: versionRows[w] && COMMITTED(WRITER(w)) -> seenRows[versionGroup[w]] = versionRows[w]
  :: else
  fi
}

inline see(hidesOutput) {
  seenRows[OLD] = (COMMITTED(FIRST) -> FIRST_ROWS : 0);
  seenRows[NEW] = (outputExists && COMMITTED(PLAN) && !(hidesOutput) -> FIRST_ROWS : 0);
  seeVersion(0);
  seeVersion(1);
  seenRows[OLD] = (inputExists && !(files & COMMIT(PLAN)) -> seenRows[OLD] : 0)
}

inline forgetRows() { seenRows[OLD] = 0; seenRows[NEW] = 0 }

/* Stands for every process that applies entries: their authors, those who finish them, and any
 * number that stalled half way and wake at any time. A move is a copy and a delete, as on S3. */
inline repeat(file) {
  if
  :: file & published & staged -> files = files | file
  :: file & deleted -> files = files & ~file
  fi
}

active proctype Effects() {
  do
  :: d_step { toPublish && !(published & LOWEST(toPublish)) ->
       published = published | LOWEST(toPublish);
       files = files | LOWEST(toPublish) }
  :: d_step { toPublish && (published & LOWEST(toPublish)) ->
       staged = (ON(STAGING) -> staged & ~LOWEST(toPublish) : staged);
       toPublish = toPublish & ~LOWEST(toPublish) }
  :: d_step { !toPublish && toDelete ->
       deleted = deleted | LOWEST(toDelete);
       files = files & ~LOWEST(toDelete);
       toDelete = toDelete & ~LOWEST(toDelete) }
  :: atomic { repeat(REQUEST) }
  :: atomic { repeat(RECENT) }
  :: atomic { repeat(DISARMED) }
  :: atomic { repeat(REQUESTED) }
  :: atomic { repeat(INFLIGHT) }
  :: atomic { repeat(PENDING(0)) }
  :: atomic { repeat(PENDING(1)) }
  :: atomic { repeat(ABORTED) }
  :: atomic { repeat(COMMIT(FIRST)) }
  :: atomic { repeat(COMMIT(PLAN)) }
  :: atomic { repeat(COMMIT(WRITER(0))) }
  :: atomic { repeat(COMMIT(WRITER(1))) }
  od
}

/* A transaction reads the timeline into its view, and in a later step decides on it. Of all who
 * read after one entry only the first can create the next, so an entry voids every view. Whoever
 * finds theirs void reads again, as Journal.decide does. */
#define DECIDERS 6  /* the processes from Writer to Archiver */
short views[DECIDERS];
hidden byte decider;
hidden short entry;

#define view    views[_pid - 1]
#define WINS    (view != 0)
#define SETTLED (!ON(FINISH) || !(toPublish | toDelete))

inline read()   { atomic { SETTLED -> view = files } }
inline forget() { view = 0 }

inline fence(hasEffects) {
  d_step {
    for (decider : 0 .. DECIDERS - 1) {
      views[decider] = (ON(FENCE) && hasEffects -> 0 : views[decider])
    }
    skip }
}

#define enter(publishes, deletes) \
  entry = (publishes) | (deletes); \
  staged = staged | (publishes); \
  toPublish = toPublish | (publishes); \
  toDelete = toDelete | (deletes); \
  fence(entry)

/* The effects of cancelling and disarming the plan, if it still can be. */
#define CANCEL_PUBLISHES (CANCELLABLE(view) -> REQUEST | DISARMED : 0)
#define CANCEL_DELETES   (CANCELLABLE(view) -> view & (REQUESTED | INFLIGHT) : 0)

active [2] proctype Writer() {
  byte me = _pid - 1, rows;
  short snapshot;
  bit group, failedByPlan;

  atomic { begun == me && SETTLED ->
    snapshot = files & COMMITS;
    see(ON(RECENT_ABORTS) && (files & RECENT));
    group = (seenRows[NEW] -> NEW : OLD);
    rows = seenRows[group] | (1 << me);
    forgetRows();
    enter(PENDING(me), 0);
    begun++ };

declare:
  read();
  atomic {
    if
    :: !WINS -> goto declare
    :: WINS && (view & COMMITS & ~snapshot) -> goto done
    :: else ->
         if :: ON(DECLARE) -> enter(CANCEL_PUBLISHES, CANCEL_DELETES) :: else fi;
         versionRows[me] = rows; versionGroup[me] = group; rows = 0; group = 0; forget()
    fi };

commit:
  read();
  atomic {
    if
    :: !WINS -> goto commit
    :: WINS && (view & COMMITS & ~snapshot) ->
         failedByPlan = (view & ~snapshot & COMMIT(PLAN)) != 0;
         assert(!failedByPlan);                                                          /* P3 */
         goto done
    :: else -> enter(CANCEL_PUBLISHES | COMMIT(WRITER(me)), CANCEL_DELETES); forget(); snapshot = 0
    fi };
  atomic {
    !(toPublish & COMMIT(WRITER(me))) -> acknowledged = acknowledged | (1 << me);
done:
    forget(); snapshot = 0; rows = 0; group = 0 }
}

active [2] proctype Executor() {
claim:
  read();
  atomic {
    if
    :: !WINS -> goto claim
    :: WINS && CANCELLABLE(view) && !(view & INFLIGHT) -> enter(INFLIGHT, 0); claims++; forget()
    :: else -> goto done
    fi };
  d_step { outputExists = 1; wroteLate = graceOver };

complete:
  read();
  atomic {
    if
    :: !WINS -> goto complete
    :: WINS && (!ON(CANCEL_CHECK) || (CANCELLABLE(view) && (view & INFLIGHT))) ->
         enter(COMMIT(PLAN), 0); completed = 1
    :: else
    fi;
done:
    forget() }
}

/* Believes, rightly or not, that the executor is dead. Rolls the plan back, and later retires it. */
active proctype Janitor() {
cancel:
  read();
  atomic {
    if
    :: !WINS -> goto cancel
    :: WINS && PLAN_PENDING(view) ->
         enter(CANCEL_PUBLISHES, CANCEL_DELETES); cancelAcknowledged = 1; forget()
    :: else -> goto done
    fi };
  outputExists = 0;

abort:
  read();
  atomic {
    if
    :: !WINS -> goto abort
    :: WINS && PLAN_PENDING(view) -> enter(ABORTED, REQUEST); aborted = 1; forget()
    :: else -> forget()
    fi };
  d_step { files & ABORTED -> graceOver = 1 };
  outputExists = (ON(LAST_SWEEP) -> 0 : outputExists);

retire:
  read();
  atomic {
    if
    :: !WINS -> goto retire
    :: WINS && (view & ABORTED) -> enter(0, view & DISARMED)
    :: else
    fi;
done:
    forget() }
}

/* Whether the timeline's start can move to the commit of time t, as ArchivePlan decides. */
#define WRITER_ENDED(w) (begun > (w) && (!(view & PENDING(w)) || (view & COMMIT(WRITER(w)))))
#define PLAN_ENDED (!PLAN_PENDING(view) && (!ON(HOLD) || !(view & DISARMED)) && \
                    (!ON(CLEAN_FIRST) || !(view & COMMIT(PLAN)) || cleaned))
#define CAN_START_AT(t) (WINS && (view & COMMIT(t)) && (view & COMMITS & (COMMIT(t) - 1)) && \
                         (t <= PLAN || PLAN_ENDED) && \
                         (t <= WRITER(0) || WRITER_ENDED(0)) && (t <= WRITER(1) || WRITER_ENDED(1)))
#define FILES_BEFORE(t) ((COMMITS & (COMMIT(t) - 1)) | \
                         (t > PLAN -> DISARMED | REQUESTED | INFLIGHT | ABORTED : 0) | \
                         (t > WRITER(0) -> PENDING(0) : 0) | (t > WRITER(1) -> PENDING(1) : 0))

#define archiveBefore(t) enter((t > PLAN && (view & ABORTED) -> RECENT : 0), view & FILES_BEFORE(t))

active proctype Archiver() {
  bit cleaned;

  do
  :: d_step { SETTLED -> view = files; cleaned = !inputExists };
     atomic {
       if
       :: CAN_START_AT(PLAN) -> archiveBefore(PLAN)
       :: CAN_START_AT(WRITER(0)) -> archiveBefore(WRITER(0))
       :: CAN_START_AT(WRITER(1)) -> archiveBefore(WRITER(1))
       :: CAN_START_AT(LATEST) -> archiveBefore(LATEST)
       :: true
       fi;
       forget(); cleaned = 0 }
  od
}

active proctype Cleaner() {
  files & COMMIT(PLAN);
  inputExists = 0
}

inline checkRows(hidesOutput) {
  see(hidesOutput);
  lost = ((FIRST_ROWS | acknowledged) & ~(seenRows[OLD] | seenRows[NEW])) != 0;
  doubled = seenRows[OLD] && seenRows[NEW];
  forgetRows();
  assert(!lost);                                                                         /* P1 */
  assert(!doubled)
}

/* Looks at every state. Hudi sees the stray of an executor that woke after the grace. */
active proctype Monitor() {
  bit endedTwice;

  do
  :: d_step {
       endedTwice = claims > 1 || (completed && (cancelAcknowledged || aborted));
       assert(!endedTwice);                                                              /* P2 */
       checkRows(ON(RECENT_ABORTS) && (files & RECENT));
       if :: !wroteLate -> checkRows(false) :: else fi }
  od
}
