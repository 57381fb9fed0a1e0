package dev.giveway.table;

/** Whether a write or a clustering plan committed; see {@link Table#getCommitStatus}. */
public enum CommitStatus {
  /** It completed. Do not repeat it. */
  COMMITTED,
  /** It has not ended. Ask again after its owner, maintenance or {@link Table#abort} ends it. */
  PENDING,
  /** It was rolled back, and can never complete. It is safe to repeat. */
  NOT_COMMITTED
}
