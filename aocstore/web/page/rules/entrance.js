// The link from the diagram to the rules among the objects in view.

import { linkTo } from "../address.js";
import { byId, element } from "../dom.js";
import { currentRoute } from "../order/route.js";

const link = element("a", { id: "to-rules" }, "Rules among these objects");
byId("stage").append(link);

/** Point the link at the objects of a concept. With null, they are those that the address narrows to. */
export function offerRules(concept) {
  const route = currentRoute();
  // Attributes outlast a concept's id, so they are preferred when they have led to it.
  const has = route.attribute !== null ? [route.attribute] : route.concept === null && route.object === null ? route.has : [];
  const objects = has.length ? { has } : { concept };
  link.href = linkTo({ view: "rules", ...objects });
}
