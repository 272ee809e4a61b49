//! The verbs of APIs, by what they do.

use crate::Effect;
use crate::common::english::{Lexicon, singular};

static READS: Lexicon = Lexicon::new(
    "autocomplete browse calculate check compare compute count describe discover display download \
     enumerate estimate exists explain fetch find get info inspect list look lookup obtain paginate parse \
     peek preview query read recommend render retrieve return scroll search show suggest validate \
     view",
);

static CREATES: Lexicon = Lexicon::new(
    "add append authenticate book build buy charge clone comment copy create deposit dispatch duplicate \
     email enqueue enroll export follow fork generate import ingest init initialize initiate insert install \
     invite issue join load login make new notify order pay pin ping place post provision pull \
     purchase react record redeliver register reply report request resend schedule send signin \
     signup star submit subscribe test transcribe translate trigger upload",
);

static UPDATES: Lexicon = Lexicon::new(
    "accept acknowledge activate adjust apply approve archive assign associate attach authorize \
     ban block capture change close commit compact complete configure confirm connect consume \
     convert deactivate decline decrement demote deny deploy disable dismiss edit enable end \
     exchange exec execute extend finalize fulfill grant hide increment indicate invoke kill link lock \
     mark merge migrate modify move mute open overwrite patch pause power promote publish push put \
     reactivate reboot redeem recover refresh regenerate reject release reload rename renew reopen \
     reorder replace rerun reschedule reset resize resolve restart restore restrict resume retry \
     revert rollback rotate run save scale set settle share ship shutdown snooze start stop suspend swap \
     switch sync toggle unarchive unban unblock undelete unhide unlock unmute unpause unpublish \
     unsuspend update upgrade upsert verify write",
);

static DELETES: Lexicon = Lexicon::new(
    "abort cancel clear delete deprovision dequeue deregister destroy detach discard disconnect drop \
     empty erase evict expire flush forget invalidate leave logoff logout pop prune purge redact \
     refund remove reverse revoke signout terminate transfer trash truncate unassign unfollow \
     uninstall unlink unpin unregister unset unstar unsubscribe void wipe withdraw",
);

/// Verbs that name things as often as acts, so that only their place in a phrase can tell.
static ALSO_NOUNS: Lexicon = Lexicon::new(
    "archive ban block book build capture change charge check clone comment commit complete \
     connect copy count deploy deposit dispatch display download drop duplicate email empty end estimate \
     exchange export follow fork grant import info install invite issue link list load lock login mark \
     merge new open order patch pay pin ping place pop post power preview pull purchase push query record \
     refund release reply report request return reverse run scale schedule set share ship star start \
     stop switch sync test transfer trash trigger upgrade upload view",
);

/// A verb in its base form, with what it does.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Verb {
    pub word: String,
    pub effect: Effect,
}

impl Verb {
    /// The verb that `word` is, as an identifier would spell it.
    pub fn named(word: &str) -> Option<Self> {
        let lists = [&READS, &CREATES, &UPDATES, &DELETES];
        let (effect, _) = (Effect::ALL.into_iter().zip(lists)).find(|(_, list)| list.has(word))?;
        let word = word.to_owned();
        Some(Self { word, effect })
    }

    /// The verb that `word` is in prose, where `deletes` stands for `delete`.
    pub fn in_prose(word: &str) -> Option<Self> {
        Self::named(word).or_else(|| Self::named(&singular(word)))
    }

    pub fn is_also_noun(&self) -> bool {
        ALSO_NOUNS.has(&self.word)
    }
}
