//! Stored as it is.

use crate::format::Format;

pub(crate) struct IcebergTable;

impl Format for IcebergTable {}

pub(crate) struct IcebergView;

impl Format for IcebergView {}

pub(crate) struct OpenRpc;

impl Format for OpenRpc {}

pub(crate) struct OdcsContract;

impl Format for OdcsContract {}

pub(crate) struct KafkaConnect;

impl Format for KafkaConnect {}
