// Set up the page's modules once Dash has rendered the layout.

import { ArticleSummary } from "./modules/article-summary.mjs";
import { setUpCaseStudies } from "./modules/case-studies.mjs";
import { Chart } from "./modules/charts.mjs";
import { getCytoscape } from "./modules/cytoscape-adapter.mjs";
import { setUpDialogs } from "./modules/dialogs.mjs";
import { setUpDownloads } from "./modules/downloads.mjs";
import { setUpEventDelegation } from "./modules/event-delegation.mjs";
import { setUpFocus } from "./modules/focus.mjs";
import { QueryInput, Select, TextForm } from "./modules/form-components.mjs";
import { setUpGraphInteractions } from "./modules/graph-interactions.mjs";
import { setUpPictures } from "./modules/graph-pictures.mjs";
import { setUpImpressionTracking } from "./modules/impressions.mjs";
import { setUpKeyboardShortcuts } from "./modules/keyboard-shortcuts.mjs";
import { setUpPlayback } from "./modules/playback.mjs";
import { setUpPrefetch } from "./modules/prefetch.mjs";
import { setUpRefinement } from "./modules/refinement.mjs";
import { setUpRouter } from "./modules/router.mjs";
import { setUpScrolling } from "./modules/scrolling.mjs";
import { SearchBox } from "./modules/search.mjs";
import { setUpStudyTask } from "./modules/study-task.mjs";
import { setUpTheme } from "./modules/theme.mjs";
import { AutoRequest, setUpTools } from "./modules/tools.mjs";
import { setUpUploads } from "./modules/uploads.mjs";

const SETUP_FUNCTIONS = [
  setUpStudyTask,
  setUpCaseStudies,
  setUpTheme,
  setUpEventDelegation,
  setUpGraphInteractions,
  setUpPictures,
  setUpScrolling,
  setUpFocus,
  setUpImpressionTracking,
  setUpKeyboardShortcuts,
  setUpPlayback,
  setUpPrefetch,
  setUpRefinement,
  setUpDialogs,
  setUpDownloads,
  setUpTools,
  setUpUploads,
  setUpRouter, // last, because it sends the first request
];

Object.assign(window.topic_trail, { ArticleSummary, AutoRequest, Chart, QueryInput, SearchBox, Select, TextForm });
const cy = await getCytoscape();
for (const setUp of SETUP_FUNCTIONS) setUp(cy);
