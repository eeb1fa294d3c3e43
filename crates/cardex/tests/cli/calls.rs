//! `cardex call` on a skill, and `cardex calls`.
