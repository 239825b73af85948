import { findKind } from "../detect/kind";
import { getHost } from "../host";

getHost().parts.kinds = findKind;
