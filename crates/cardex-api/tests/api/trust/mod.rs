//! Health, signatures and approval.
