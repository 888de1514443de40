/* The lease protocol for one exclusive task: claim, renew, finish, takeover and promotion.
 *
 * Each launcher may stall at any point for any length of time, which stands for a freeze, a
 * crash and a partition alike. Any statement may be lost, or commit and lose its answer. The
 * advisory lock is left out, as it can vanish at any moment. Only the guard is punctual.
 *
 * Time passes in ticks, and every timer counts down. BOUND is lease plus grace.
 * A promotion installs any earlier state of the ledger, and the old primary acknowledges
 * nothing afterwards, though answers that it has sent may still arrive.
 */
#ifndef LAUNCHERS
#define LAUNCHERS 2
#endif
#ifndef CLAIMS
#define CLAIMS 3      /* keeps the search finite */
#endif
#ifndef RENEWALS
#define RENEWALS 1
#endif
#define BOUND 2
#define NOBODY 255
#define OFF 255

typedef Ledger {
  byte token;
  byte holder = NOBODY;
  byte renewals;
  bit timeline          /* on which the task was last claimed */
}

Ledger ledger;
Ledger standby;
bit timeline;
byte clock_token;       /* tokens follow the database's clock, which a promotion doesn't set back */
byte started_token;

bit running[LAUNCHERS];
byte guard[LAUNCHERS];          /* until the guard has killed the command */
byte in_flight[LAUNCHERS];      /* the deadline that the statement under way would give */
byte vigil[LAUNCHERS] = OFF;    /* until the watched run is certainly dead */
byte promotion = BOUND;         /* launchers share the promotion's age, which is at most the true one */

inline copy(to, from) {
  to.token = from.token; to.holder = from.holder; to.renewals = from.renewals; to.timeline = from.timeline
}

#define count_down(timer) timer = (timer != OFF && timer > 0 -> timer - 1 : timer)
#define mine (ledger.holder == me && ledger.token == token)

#ifdef WITHOUT_TAKEOVER_WAIT
#define watched_out true
#else
#define watched_out (vigil[me] == 0)
#endif

#ifdef WITHOUT_PROMOTION_WAIT
#define promotion_waited_out true
#else
#define promotion_waited_out (seen.timeline == server || promotion == 0)
#endif

#ifdef WITHOUT_GUARD_DEADLINE
#define guard_acts false
#else
#define guard_acts true
#endif

active [LAUNCHERS] proctype launcher() {
  byte me = _pid;
  byte token;
  Ledger seen;
  bit server;
  byte i;

end_look:
  atomic {
    if
    :: ledger.holder == NOBODY -> vigil[me] = OFF
    :: ledger.holder != NOBODY && server == timeline && ledger.token == seen.token &&
       ledger.renewals == seen.renewals && vigil[me] != OFF -> skip
    :: else -> vigil[me] = BOUND
    fi;
    server = timeline;
    copy(seen, ledger);
    token = 0;
    in_flight[me] = 0
  }
  if
  :: goto end_look
  :: d_step {  /* take over, by compare-and-set */
       seen.holder != NOBODY && watched_out && server == timeline &&
       ledger.token == seen.token && ledger.renewals == seen.renewals;
       ledger.holder = NOBODY; ledger.renewals = 0
     }
     goto end_look
  :: d_step { seen.holder == NOBODY && promotion_waited_out && clock_token < CLAIMS; in_flight[me] = BOUND }
  fi;

  if
  :: goto end_look
  :: d_step {  /* claim, by compare-and-set */
       server == timeline && ledger.token == seen.token && clock_token < CLAIMS;
       clock_token++; token = clock_token;
       ledger.token = token; ledger.holder = me; ledger.renewals = 0; ledger.timeline = timeline;
       seen.token = 0; seen.timeline = 0; server = 0
     }
  fi;

  if
  :: goto finish  /* the answer is lost, so the claim is given back */
  :: d_step {     /* the child looks at the deadline just before exec */
       in_flight[me] > 0;
       for (i : 0 .. LAUNCHERS - 1) { assert(!running[i]) }
       assert(token > started_token);
       i = 0; started_token = token;
       running[me] = 1; guard[me] = in_flight[me]; in_flight[me] = 0
     }
  fi;

  do
  :: d_step { running[me]; in_flight[me] = BOUND }
     if
     :: skip  /* the renewal is lost */
     :: d_step { mine && ledger.renewals < RENEWALS; ledger.renewals++ }
        if
        :: skip  /* its answer is lost */
        :: d_step { running[me]; guard[me] = in_flight[me] }
        fi
     fi;
     in_flight[me] = 0
  :: d_step {  /* a run that has renewed on the new timeline vouches for it */
       running[me] && mine && timeline && ledger.renewals > standby.renewals;
       ledger.timeline = timeline
     }
  :: d_step { running[me] = 0; guard[me] = 0 }
     break
  od;

finish:
  if
  :: skip
  :: d_step { mine; ledger.holder = NOBODY; ledger.renewals = 0 }
  fi;
  goto end_look
}

active proctype world() {
  byte i;
end:
  do
  :: d_step {
       for (i : 0 .. LAUNCHERS - 1) {
         count_down(guard[i]); count_down(in_flight[i]); count_down(vigil[i]);
         running[i] = (guard_acts && guard[i] == 0 -> 0 : running[i])
       }
       promotion = (timeline && promotion > 0 -> promotion - 1 : promotion);
       i = 0
     }
  :: d_step { !timeline; copy(standby, ledger) }
  :: d_step { !timeline; copy(ledger, standby); timeline = 1; standby.token = 0; standby.holder = NOBODY }
  od
}
