//! The pages and their files, and the routes that were made for them.
