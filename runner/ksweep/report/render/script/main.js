// Brings the page to life. Each file here is a module, and is imported by its bare name.
import { followAddress, remember } from "address";
import { enableFigureControls } from "charts";
import { printInFull, redrawAtNewWidths } from "live";
import { enablePointing } from "pointing";
import { enableSearch } from "search";
import { enableSwitch } from "switch";
import { addTools } from "tools";
import { reloadWhenRewritten } from "watch";

addTools(document);
enableSwitch(remember);
enableFigureControls();
enablePointing();
enableSearch();
printInFull();
redrawAtNewWidths();
await followAddress();
document.documentElement.dataset.ready = "";
reloadWhenRewritten();
